import type { JSX } from 'hono/jsx/jsx-runtime';
import { isBareDraft } from '../contract/rules/events.js';
import { lastWords } from '../contract/rules/verdict.js';
import type { ShownRun } from '../contract/run-views.js';
import { counted } from '../report/present/format.js';
import { Confirmation, type Confirmed } from './labelling/confirmation.js';
import { Labels } from './labelling/labels.js';
import { type InQueue, Progress } from './labelling/queue-page.js';
import { type FormState, Returned, VerdictForm } from './labelling/verdict-form.js';
import { page, type Viewer } from './layout.js';
import { Time, Verdict } from './parts.js';
import { runPath, runsPath, withQuery } from './paths.js';
import { Calls } from './run/calls.js';
import { Extras, facts, GoalAndResult } from './run/content.js';
import { Decision, Findings, Reasons } from './run/decision.js';
import { Steps } from './run/steps.js';

type Props = Viewer &
  ShownRun & {
    /** The number of the first call to show. */
    from: number;
    /** The reader is labelling one random run after another, blind to whatever could sway a verdict. */
    inQueue?: InQueue | undefined;
    confirmed?: Confirmed | undefined;
    /** Absent for a reader who may not label. */
    form?: FormState | undefined;
  };

export function runPage(props: Props): string {
  const { run, from, inQueue, confirmed, form, signedIn } = props;
  const { agent, id } = run;
  const [queue, blind] = [inQueue?.queue, inQueue !== undefined];
  const afterClick = (confirmed ?? form?.returned) !== undefined;
  const verdictForm = form && <VerdictForm {...form} agent={agent} run={id} queue={queue} />;
  return page(
    { title: `${id} · ${agent}`, place: { agent, tab: blind ? 'Label' : 'Runs' }, signedIn, afterClick },
    <>
      {confirmed && <Confirmation {...confirmed} queue={queue} />}
      {(form?.returned?.correct ?? form?.returned?.undone) && form?.returned && (
        <Returned form={form.returned} />
      )}
      {inQueue && <Progress agent={agent} {...inQueue} />}
      <Heading {...props} blind={blind} />
      <div class="run">
        <div>
          <GoalAndResult run={run} />
          <Calls run={run} from={from} queue={queue} keepsNote={form !== undefined} />
          <Extras run={run} blind={blind} />
        </div>
        {blind ? (
          <aside class="following">{verdictForm}</aside>
        ) : (
          <aside>
            {verdictForm}
            <Labels labels={run.labels} judgeRefuted={props.policy.judgeRefuted} />
            <Decision {...props} />
            <Reasons {...props} />
            <Findings assessment={run.assessment} />
            <Steps {...props} />
          </aside>
        )}
      </div>
    </>,
  );
}

function Heading({ run, policy, intent, attempts, form, blind }: Props & { blind: boolean }): JSX.Element {
  const { agent, events, task, attempt, version, environment, outcome, cost } = run;
  const counts = run.labelledBy !== 'self' && !(run.labelledBy === 'judge' && policy.judgeRefuted);
  const given = facts({
    agent,
    intent,
    task,
    version,
    environment,
    ...(!blind && { attempt, outcome, cost }),
  });
  return (
    <div class="stack">
      <div class="row">
        <h1>{run.id}</h1>
        {!blind && (
          <Verdict correct={counts ? run.correct : null} undecided={lastWords(run.labels).has('human')} />
        )}
        {form && (events.length > 0 || run.turns) && (
          <a class="on-phones" href="#verdict">
            Go to the verdict
          </a>
        )}
      </div>
      <p class="note">
        <Time at={run.at} /> UTC ·{' '}
        {[counted(events.filter((event) => !isBareDraft(event)).length, 'call'), ...given].join(' · ')}
      </p>
      {!blind && <Attempts run={run} attempts={attempts} />}
    </div>
  );
}

/** Links to the other attempts at the run's task. */
function Attempts({ run, attempts }: Pick<ShownRun, 'run' | 'attempts'>): JSX.Element | null {
  if (attempts.length < 2) return null;
  const task = run.task ?? run.id;
  // Trials that ran side by side are all first attempts, and go by their order instead.
  const areNumbered = new Set(attempts.flatMap(({ attempt }) => attempt ?? [])).size === attempts.length;
  return (
    <nav class="row attempts" aria-label="Attempts">
      {attempts.map(({ id, attempt, correct }, index) => (
        <a href={runPath(run.agent, id)} title={id} aria-current={id === run.id ? 'page' : undefined}>
          Attempt {areNumbered ? attempt : index + 1} <Verdict correct={correct} />
        </a>
      ))}
      <a href={withQuery(runsPath(run.agent), { task })}>All runs of this task</a>
    </nav>
  );
}

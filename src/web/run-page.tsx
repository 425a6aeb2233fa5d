import type { JSX } from 'hono/jsx/jsx-runtime';
import { isBareDraft } from '../contract/rules/events.js';
import { independentVerdict, isUndecided } from '../contract/rules/verdict.js';
import type { ShownRun } from '../contract/run-views.js';
import { counted, moment } from '../report/present/format.js';
import {
  Confirmation,
  type Confirmed,
  type InQueue,
  Labels,
  type Notice,
  NoticeLine,
  Progress,
  VerdictForm,
} from './labelling.js';
import { page, type Viewer } from './layout.js';
import { Verdict } from './parts.js';
import { runPath, runsPath, withQuery } from './paths.js';
import { Calls } from './run/calls.js';
import { Extras, facts, GoalAndResult } from './run/content.js';
import { Decision, Steps } from './run/decision.js';

type Props = ShownRun & {
  viewer: Viewer;
  /** The number of the first call to show. */
  from: number;
  /** The reader is labelling one random run after another, blind to whatever could sway a verdict. */
  inQueue?: InQueue;
  /** The reader's verdicts on this run, and on the one that they came from. */
  own?: Confirmed;
  previous?: Confirmed;
  notice?: Notice;
  /** Typed, but not stored. */
  note?: string;
};

export function runPage(props: Props): string {
  const { run, from, inQueue, own, previous, viewer, note = own?.label.note } = props;
  const { agent, id } = run;
  const [queue, blind, confirmed] = [inQueue?.queue, inQueue !== undefined, own ?? previous];
  // Back may lead here after another verdict was given.
  const notice = own && props.notice === 'undone' ? undefined : props.notice;
  const afterClick = (confirmed ?? notice) !== undefined;
  return page(
    { title: `${id} · ${agent}`, place: { agent, tab: blind ? 'Label' : 'Runs' }, viewer, afterClick },
    <>
      <NoticeLine notice={notice} />
      {confirmed && <Confirmation {...confirmed} queue={queue} on={id} />}
      {inQueue && <Progress agent={agent} {...inQueue} />}
      <Heading {...props} blind={blind} />
      <div class="run">
        <div>
          <GoalAndResult run={run} />
          <Calls run={run} from={from} blind={blind} hasForm={viewer.mayLabel === true} />
          <Extras run={run} blind={blind} />
        </div>
        <aside class={blind ? 'following' : undefined}>
          {viewer.mayLabel && <VerdictForm path={runPath(agent, id)} queue={queue} note={note} />}
          {!blind && [
            <Labels labels={run.labels} judgeRefuted={props.policy.judgeRefuted} />,
            <Decision {...props} />,
            <Steps {...props} />,
          ]}
        </aside>
      </div>
    </>,
  );
}

function Heading({ run, intent, attempts, viewer, blind }: Props & { blind: boolean }): JSX.Element {
  const { events, labels, labelledBy, task, attempt, version, environment, outcome, cost } = run;
  const calls = counted(events.filter((event) => !isBareDraft(event)).length, 'call');
  const given = facts({ intent, task, version, environment, ...(!blind && { attempt, outcome, cost }) });
  const verdict = { correct: independentVerdict(labels), undecided: isUndecided(labels) };
  return (
    <div class="stack">
      <div class="row">
        <h1>{run.id}</h1>
        {!blind && <Verdict {...verdict} byJudge={labelledBy === 'judge'} />}
        {viewer.mayLabel && (events.length > 0 || run.turns) && (
          <a class="on-phones" href="#verdict">
            Go to the verdict
          </a>
        )}
      </div>
      <p class="note">{[run.agent, moment(run.at), calls, ...given].join(' · ')}</p>
      {!blind && <Attempts run={run} attempts={attempts} />}
    </div>
  );
}

/** Links to the other attempts at the run's task. */
function Attempts({ run, attempts }: Pick<ShownRun, 'run' | 'attempts'>): JSX.Element | null {
  if (attempts.length < 2) return null;
  // Trials that ran side by side are all first attempts, and go by their order instead.
  const areNumbered = new Set(attempts.flatMap(({ attempt }) => attempt ?? [])).size === attempts.length;
  return (
    <nav class="row attempts" aria-label="Attempts">
      {attempts.map(({ id, attempt, correct }, index) => (
        <a href={runPath(run.agent, id)} title={id} aria-current={id === run.id ? 'page' : undefined}>
          Attempt {areNumbered ? attempt : index + 1} <Verdict correct={correct} />
        </a>
      ))}
      <a href={withQuery(runsPath(run.agent), { task: run.task ?? run.id })}>All runs of this task</a>
    </nav>
  );
}

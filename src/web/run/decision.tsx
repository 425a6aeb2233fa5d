// What today's policy decides for a run and why, and how its scores went from call to call.
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Assessment } from '../../contract/assessment.js';
import type { ShownRun } from '../../contract/run-views.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { readsJudge, statesOf } from '../../decision/model.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { decimal, named, whole } from '../../report/present/format.js';
import { thresholdText } from '../../report/present/guarantees.js';
import { scoreCells } from '../../report/present/runs.js';
import { columnsOf } from '../../report/present/table.js';
import { stepsChart } from '../charts/charts.js';
import { Badge, Grid, type Tone } from '../parts.js';
import { pageOf } from './calls.js';

const ANSWERS: Record<Assessment['answer'], { tone: Tone; headline: string }> = {
  accept: { tone: 'good', headline: 'It may answer.' },
  recover: { tone: 'warn', headline: 'It should gather more before it answers.' },
  escalate: { tone: 'bad', headline: 'It should hand the task over.' },
};

export function Decision(shown: ShownRun): JSX.Element {
  const { run, policy, heldOut } = shown;
  const { answer, scores, findings, judgement } = run.assessment;
  const { tone, headline } = ANSWERS[answer];
  const cells = scoreCells({ scores, calls: run.events.length });
  return (
    <section class={`card notice decision ${tone}`}>
      <div class="row">
        <h2 class="question">Under policy {policy.policy}</h2>
        <Badge tone={tone}>{answer}</Badge>
      </div>
      <p class="headline">{headline}</p>
      <p class="soft">{groundOf(shown)}</p>
      <dl class="stats">
        {columnsOf([cells]).map((name) => (
          <div>
            <dt>{name}</dt>
            <dd>{cells[name]}</dd>
          </div>
        ))}
      </dl>
      {heldOut !== null && (
        <p class="note">
          The policy learned from this run and its label. A model that had not seen it gives a probability of{' '}
          {decimal(heldOut)}, which is what lists and reports use.
        </p>
      )}
      {judgement?.reason && (
        <p class="verbatim">
          <Badge tone={judgement.score < 0.5 ? 'bad' : 'good'}>judge</Badge> {judgement.reason}
        </p>
      )}
      {run.reasons.map(({ text, effect }) => (
        <p class="reason">
          <Badge tone={effect < 0 ? 'bad' : 'good'}>{effect < 0 ? 'lowers' : 'raises'} probability</Badge>{' '}
          {text}
        </p>
      ))}
      {findings.map(({ code, message }) => (
        <p class="verbatim">
          <Badge tone="warn">{code}</Badge> {message}
        </p>
      ))}
    </section>
  );
}

/** Those of the score that decides. Undefined where a finding does. */
function decidingThresholds({ run, policy, intent }: ShownRun): Thresholds | undefined {
  const score = SCORE_NAMES.find((name) => name === run.assessment.decidedBy);
  const state = statesOf(policy).find((each) => readsJudge(each) === Boolean(run.assessment.judgement));
  return score && thresholdsOf(state ?? policy, score, policy.settings.gatesByIntent ? intent : undefined);
}

function groundOf(shown: ShownRun): string {
  const { assessment, control } = shown.run;
  const thresholds = decidingThresholds(shown);
  if (assessment.decidedBy === 'question') return 'It asks the user a question, so no gate applies.';
  if (!thresholds) return `The finding ${named(assessment.decidedBy)} decides, whatever the scores.`;
  if (control) return 'It is a control run, so no score gate applies.';
  const { score, value, threshold: recovery } = assessment.gate;
  if (value === null) return `It has no ${score} score, so no gate applies.`;
  const [gate, threshold] =
    assessment.answer === 'escalate' ? ['hand-over', thresholds.handOver] : ['recovery', recovery];
  const side = assessment.answer === 'accept' ? 'not below' : 'below';
  return `Its ${score} score, ${decimal(value, 3)}, is ${side} the ${gate} threshold of ${thresholdText(threshold)}.`;
}

export function Steps(shown: ShownRun & { from: number }): JSX.Element | null {
  const steps = pageOf(shown.run.assessment.steps ?? [], shown.from);
  if (steps.length < 2) return null;
  const names = SCORE_NAMES.filter((name) => steps.some(({ scores }) => scores[name] !== null));
  const halt = steps.find(({ next }) => next !== 'continue');
  const rows = steps.map(({ call, scores, next }) => ({
    call,
    ...scoreCells({ scores, calls: call }),
    next,
  }));
  return (
    <section class="card tall">
      <h2>Step by step</h2>
      {stepsChart(steps, names, decidingThresholds(shown))}
      {halt && <p class="note">{`The policy says to ${halt.next} after call ${whole(halt.call)}.`}</p>}
      <details>
        <summary>Figures</summary>
        <Grid label="Steps" rows={rows} />
      </details>
    </section>
  );
}

import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Assessment } from '../../contract/assessment.js';
import type { Policy } from '../../contract/policy.js';
import type { ShownRun } from '../../contract/run-views.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { decimal, named } from '../../report/present/format.js';
import { thresholdText } from '../../report/present/guarantees.js';
import { Badge, FindingTitle, Stat, type Tone } from '../parts.js';

const ANSWERS: Record<Assessment['answer'], { tone: Tone; headline: string }> = {
  accept: { tone: 'good', headline: 'It may answer.' },
  recover: { tone: 'warn', headline: 'It should gather more before it answers.' },
  escalate: { tone: 'bad', headline: 'It should hand the task over.' },
};

export function decidingScore({ decidedBy }: Assessment): ScoreName | undefined {
  return SCORE_NAMES.find((name) => name === decidedBy);
}

/** The thresholds that decide for a run of this intent. */
export function thresholdsFor(policy: Policy, score: ScoreName, intent: string): Thresholds {
  return thresholdsOf(policy, score, policy.settings.gatesByIntent ? intent : undefined);
}

export function Decision(shown: ShownRun): JSX.Element {
  const { run, policy, heldOut } = shown;
  const { answer, scores } = run.assessment;
  const { tone, headline } = ANSWERS[answer];
  return (
    <section class={`card verdict ${tone}`}>
      <div class="stack">
        <div class="row">
          <h2 class="question">Under policy {policy.policy}</h2>
          <Badge tone={tone}>{answer}</Badge>
        </div>
        <p class="headline">{headline}</p>
        <p class="soft">{reasonOf(shown)}</p>
      </div>
      <dl class="stats">
        {SCORE_NAMES.map((name) => (
          <Stat
            name={name}
            value={decimal(name === 'evidence' && run.events.length === 0 ? null : scores[name])}
          />
        ))}
      </dl>
      {heldOut !== null && (
        <p class="note">
          The policy learned from this run and its label. A model that had not seen it gives a probability of{' '}
          {decimal(heldOut)}, which is what lists and reports use.
        </p>
      )}
    </section>
  );
}

function reasonOf({ run: { assessment, control }, policy, intent }: ShownRun): string {
  const score = decidingScore(assessment);
  if (!score) return `The finding ${named(assessment.decidedBy)} decides, whatever the scores.`;
  if (control) return 'It is a control run, so no score gate applies.';
  const value = assessment.scores[score];
  if (value === null) return `It has no ${score} score, so no gate applies.`;
  const { recovery, handOver } = thresholdsFor(policy, score, intent);
  const [gate, threshold] =
    assessment.answer === 'escalate' ? ['hand-over', handOver] : ['recovery', recovery];
  const side = assessment.answer === 'accept' ? 'not below' : 'below';
  return `Its ${score} score, ${decimal(value, 3)}, is ${side} the ${gate} threshold of ${thresholdText(threshold)}.`;
}

export function Reasons({ run: { reasons } }: ShownRun): JSX.Element | null {
  if (reasons.length === 0) return null;
  return (
    <section class="card">
      <h2>What moved its probability</h2>
      <ol class="list reasons">
        {reasons.map(({ text, effect }) => (
          <li>
            <Badge tone={effect < 0 ? 'bad' : 'good'}>{effect < 0 ? 'lowered' : 'raised'}</Badge>
            <p>
              {text}{' '}
              <span class="note">
                (odds {effect < 0 ? '÷' : '×'} {decimal(Math.exp(Math.abs(effect)), 1)})
              </span>
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Findings({ assessment: { findings } }: { assessment: Assessment }): JSX.Element | null {
  if (findings.length === 0) return null;
  return (
    <section class="card">
      <h2>Findings</h2>
      <ol class="list fixes">
        {findings.map(({ code, message }) => (
          <li>
            <div>
              <FindingTitle code={code} />
              <p class="verbatim">{message}</p>
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}

// What an agent's assessments follow, and what that buys it.

import type { PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { inForce } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { percent } from '../../report/present/format.js';
import {
  attemptsText,
  costText,
  type GateText,
  ownStopOf,
  recoveryText,
  stopText,
} from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import { releaseNotes, servedGates } from '../../report/present/served.js';
import { GateStatus, Section, Stat, toneOf } from '../parts.js';

/** The tiles repeat the figures in the sentences beside them: both are the fit's, on runs that a model did not see. */
export function Served({ report }: { report: Report }): JSX.Element {
  const { gates, next, expectedCost, maxAttempts } = report.served;
  const { recovery, stop } = servedGates(report);
  const steps = nextSteps(report.served);
  return (
    <section class={`card verdict ${toneOf(recovery.status)}`}>
      <div class="stack">
        <div class="row">
          <h2 class="question">What is it served?</h2>
          <GateStatus status={recovery.status} />
        </div>
        <p class="headline">{recovery.rule}.</p>
        <p class="note">{recovery.promise}</p>
        <p class="note">
          <GateStatus status={stop.status} /> <b>{stop.rule}.</b> {stop.promise}
        </p>
        {steps.length > 0 && (
          <p class="note">
            <b>For a better gate.</b> {steps.join(' ')}
          </p>
        )}
      </div>
      <div class="stack">
        <dl class="stats">
          {inForce(gates.recovery) && (
            <Stat
              name="Recovery catches"
              value={percent(gates.recovery.caught ?? null)}
              note="of wrong runs"
            />
          )}
          {inForce(next) && next.threshold > 0 && (
            <Stat name="Stopping saves" value={percent(next.costSaved ?? null)} note="of all cost" />
          )}
          {expectedCost && (
            <Stat
              name="A run costs"
              value={costText(expectedCost.gated)}
              note={`${costText(expectedCost.ungated)} without gates`}
            />
          )}
          <Stat name="Most attempts" value={`${maxAttempts}`} note={gates.attempts.status} />
        </dl>
        <p class="note">{releaseNotes(report).join(' ')}</p>
      </div>
    </section>
  );
}

/** `children` is the form that changes them. */
export function Thresholds({
  report,
  policy,
  children,
}: PropsWithChildren<{ report: Report; policy: Policy }>): JSX.Element {
  const { served, histograms, waste } = report;
  const scores = SCORE_NAMES.filter((score) => score === served.score || histograms[score].length > 0);
  return (
    <Section
      title="Thresholds"
      lede="For an agent that compares a score itself. Each gate has its own allowance of harm, so follow those of one score."
    >
      <div class="halves">
        <div class="card">
          {scores.map((score) => {
            const thresholds = thresholdsOf(policy, score, served.intent ?? undefined);
            const stops = waste.calls > 0 ? [stopText(ownStopOf(thresholds))] : [];
            return (
              <details open={score === served.score}>
                <summary>
                  On <b style={`color: var(--${score})`}>{score}</b>
                  {score === served.score && ', which answers follow'}
                </summary>
                <Gates gates={[recoveryText(thresholds), ...stops]} />
              </details>
            );
          })}
          <Gates gates={[attemptsText(served)]} />
        </div>
        {children}
      </div>
    </Section>
  );
}

function Gates({ gates }: { gates: GateText[] }): JSX.Element {
  return (
    <ol class="list gates">
      {gates.map(({ title, value, status, promise }) => (
        <li>
          <div>
            <p class="note">{title}</p>
            <p class="number">{value}</p>
          </div>
          <p class="note">
            <GateStatus status={status} /> {promise}
          </p>
        </li>
      ))}
    </ol>
  );
}

// A gate is a function of one sample and one bound.

import { sum } from 'simple-statistics';
import type { Gate } from '../contract/policy.js';
import { LABEL_SOURCES, type LabelSource } from '../contract/vocabulary.js';
import { isBelow } from '../decision/decide.js';
import { type GateName, intentKey } from '../decision/gates.js';
import { type Bound, fewestToCertify, riskOf, withShareOfRisk } from '../decision/risks.js';
import type { Proportion } from '../statistics/bounds/intervals.js';
import { cappedByUnlabelled } from '../statistics/bounds/thresholds.js';
import { roundScore } from '../statistics/metrics/levels.js';
import { type Example, isExample, isRight } from './example.js';
import { casesThatCount, type Sample } from './sample.js';
import { casesOf, type ScoredCase, type Scorer } from './scorer.js';

/** What one gate is fitted on. */
export type Basis = {
  scorer: Scorer;
  sample: Sample;
  bound: Bound;
  /** Of the sample's right and wrong runs: held out, and by the served model. NaN where a run has none. */
  scores: Record<'right' | 'wrong', [heldOut: Float64Array, served: Float64Array]>;
};

export function basisOf(scorer: Scorer, sample: Sample, bound: Bound): Basis {
  const scoresOf = (right: boolean): Basis['scores']['right'] => {
    const runs = sample.examples.filter((run) => isRight(run, scorer.name.action) === right);
    const by = ({ scoreOf }: Scorer): Float64Array =>
      Float64Array.from(runs, (run) => scoreOf(run) ?? Number.NaN);
    const heldOut = by(scorer);
    return [heldOut, scorer.served ? by(scorer.served) : heldOut];
  };
  return { scorer, sample, bound, scores: { right: scoresOf(true), wrong: scoresOf(false) } };
}

/** A certified gate, or a default one that says why not. A gate that competes with others gets a `share` of the risk. */
export function certify({ scorer, sample, bound }: Basis, share = 1): Gate {
  const risk = riskOf(bound);
  const waiting = sample.awaitsControls && { awaitsControls: true as const };
  const fewest = fewestToCertify(withShareOfRisk(bound, share));
  const runs = casesThatCount(sample.all, bound).length;
  if (runs < fewest) return { ...tooFewRuns(scorer.name, sample.own, fewest), ...waiting };

  const refuse = (reason: string): Gate => ({ status: 'default', runs, needed: 0, reason, ...waiting });
  if (isConstant(scorer.served ?? scorer, sample.all))
    return refuse('every run has the same score, so no threshold can tell them apart');

  const sets = calibrationSetsOf(sample, bound, share);
  const each = withShareOfRisk(bound, share / sets.length);
  const [best] = sets
    .flatMap((cases) => {
      const threshold = thresholdOn(cases, scorer, each);
      // A threshold that censoring has brought down to 0 would replace a useful default with no gate at all.
      if (threshold === null || (threshold === 0 && waiting && bound.bounds !== 'maxAcceptedError'))
        return [];
      return { cases, threshold: cappedByUnlabelled(threshold, sample.all, sample.unlabelled) };
    })
    // The bolder first.
    .sort((a, b) => (risk.safer(a.threshold, b.threshold) === a.threshold ? 1 : -1));
  if (!best) {
    const cause = waiting ? ', until control runs show the verdicts that the gates hide' : '';
    return refuse(
      `no threshold can be shown to ensure that ${risk.describe(`at most ${bound.maxRate}`)}${cause}`,
    );
  }
  const counting = casesThatCount(best.cases, bound).map(({ run }) => run);
  const censored = best.cases.filter(({ verdict }) => verdict === null).length;
  return {
    status: 'certified',
    threshold: best.threshold,
    ...bound,
    runs: counting.length,
    ...(censored > 0 && { censored }),
    ...waiting,
    basis: leastTrustedSource(counting.filter(isExample)),
    certifiedOn: { from: counting[0]?.at ?? '' },
  };
}

function isConstant({ scoreOf }: Scorer, cases: readonly ScoredCase[]): boolean {
  const seen = new Set<number>();
  for (const { run } of cases) {
    const score = scoreOf(run);
    if (score !== null && seen.add(roundScore(score)).size > 1) return false;
  }
  return seen.size === 1;
}

/**
 * All runs lose by their censored verdicts, and ungated ones by being few. Either gives a valid threshold, so
 * where either may give the better, both are tried at half of the risk. Counts alone decide that.
 */
function calibrationSetsOf({ all, ungated }: Sample, bound: Bound, share: number): ScoredCase[][] {
  if (casesThatCount(ungated, bound).length < fewestToCertify(withShareOfRisk(bound, share / 2)))
    return [all];
  return all.length < 2 * ungated.length ? [ungated] : [ungated, all];
}

/** The safer of the thresholds by held-out scores and by the served model's. */
function thresholdOn(cases: readonly ScoredCase[], { served }: Scorer, bound: Bound): number | null {
  const risk = riskOf(bound);
  const heldOut = risk.threshold(cases, bound);
  if (heldOut === null || !served) return heldOut;
  const runs = cases.map(({ run }) => run);
  return risk.safer(heldOut, risk.threshold(casesOf(runs, served, risk), bound) ?? heldOut);
}

/** The default gate of an agent that has `runs` of the `fewest` runs that it takes. */
export function tooFewRuns(name: GateName, runs: number, fewest: number): Gate {
  const having = name.action === 'stop' ? 'a score after each step' : `a score for ${name.score}`;
  const reason =
    runs > 0 ? `only ${runs} of the ${fewest} runs that it takes` : `it takes labelled runs with ${having}`;
  return { status: 'default', runs, needed: Math.max(0, fewest - runs), reason };
}

export function leastTrustedSource(examples: readonly Example[]): LabelSource | undefined {
  return LABEL_SOURCES.findLast((source) => examples.some((example) => example.source === source));
}

/** How many of the right and of the wrong runs a threshold fires on. */
export function firingOf({ scores }: Basis, threshold: number): Record<'right' | 'wrong', Proportion> {
  const fired = (some: Float64Array): number =>
    some.reduce((count, score) => count + Number(isBelow(score, threshold)), 0);
  // The served model flatters the runs that it saw, so it can only make the figure worse.
  return {
    right: { count: Math.max(...scores.right.map(fired)), n: scores.right[0].length },
    wrong: { count: Math.min(...scores.wrong.map(fired)), n: scores.wrong[0].length },
  };
}

export function caughtAt(basis: Basis, threshold: number): number | null {
  const { count, n } = firingOf(basis, threshold).wrong;
  return n > 0 ? count / n : null;
}

/** The cost after the stop on each of the correct or the wrong runs, as a share of what the whole sample cost. */
export function sharesSaved(
  { scorer, sample: { examples } }: Basis,
  threshold: number,
  correct: boolean,
): number[] {
  const total = sum(examples.map((run) => run.cost + (run.intervention?.cost ?? 0)));
  return examples.flatMap((run) => {
    const saved = run.correct === correct && scorer.minimaOf(run).find(([score]) => score < threshold)?.[1];
    return saved ? saved / total : [];
  });
}

/** The gate with what it does on its sample. A report holds no step scores, so it could not replay a stop gate itself. */
export function withEffect(gate: Gate, basis: Basis, intents: readonly string[]): Gate {
  const { scorer, sample } = basis;
  const { threshold = 0 } = gate;
  const { right, wrong } = firingOf(basis, threshold);
  const risk = riskOf(gate);
  const rates = new Map(intents.map((intent) => [intent, { count: 0, n: 0 }]));
  for (const run of sample.examples) {
    const [rate, score] = [rates.get(run.intent), scorer.scoreOf(run)];
    if (!rate || score === null) continue;
    const violated = risk.violation({ fires: score < threshold, verdict: risk.verdictOf(run) });
    rate.count += Number(violated === true);
    rate.n += Number(violated !== null);
  }
  return {
    caught: caughtAt(basis, threshold),
    ...gate,
    ...(right.n > 0 && {
      disturbed: right.count / right.n,
      fires: (right.count + wrong.count) / (right.n + wrong.n),
    }),
    ...(scorer.name.action === 'stop' && { costSaved: sum(sharesSaved(basis, threshold, false)) }),
    ...(rates.size > 0 && {
      byIntent: Object.fromEntries([...rates].map(([intent, rate]) => [intentKey(intent), rate])),
    }),
  };
}

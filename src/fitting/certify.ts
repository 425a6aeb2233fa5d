// A gate is a function of one sample and one bound.

import { sum } from 'simple-statistics';
import type { Gate } from '../contract/policy.js';
import { LABEL_SOURCES, type LabelSource } from '../contract/vocabulary.js';
import { isBelow } from '../decision/decide.js';
import { type GateName, intentKey } from '../decision/gates.js';
import { type Bound, fewestToCertify, riskOf, withShareOfRisk } from '../decision/risks.js';
import type { Proportion } from '../statistics/bounds/intervals.js';
import { roundScore } from '../statistics/metrics/levels.js';
import { type Example, isRight } from './example.js';
import type { Sample } from './sample.js';
import type { Scorer } from './scorer.js';

/** What one gate is fitted on. */
export type Basis = { scorer: Scorer; sample: Sample; bound: Bound };

/** A certified gate, or a default one that says why not. A gate that competes with others gets a `share` of the risk. */
export function certify({ scorer, sample, bound }: Basis, share = 1): Gate {
  const risk = riskOf(bound);
  const counting = sample.cases.filter(({ verdict }) => risk.counts(verdict)).map(({ example }) => example);
  const [first] = counting;
  const shared = withShareOfRisk(bound, share);
  const fewest = fewestToCertify(shared);
  if (!first || counting.length < fewest) return tooFewRuns(scorer.name, sample.own, fewest);

  const refuse = (reason: string): Gate => ({ status: 'default', runs: counting.length, needed: 0, reason });
  const served = scorer.served ?? scorer;
  const levelOf = (run: Example): number => roundScore(served.scoreOf(run) ?? served.scoreOf(first) ?? 0);
  if (sample.examples.every((run) => levelOf(run) === levelOf(first)))
    return refuse('every run has the same score, so no threshold can tell them apart');

  const stopped = Array.from({ length: sample.unseenStops }, () => ({ score: 0, verdict: true }));
  const thresholdBy = ({ scoreOf }: Scorer): number | null => {
    const cases = sample.cases.map(({ example, verdict }) => ({ score: scoreOf(example) ?? 0, verdict }));
    return risk.threshold([...cases, ...stopped], shared, sample.unlabelled);
  };
  const unseen = thresholdBy(scorer);
  const threshold =
    unseen === null || !scorer.served ? unseen : risk.safer(unseen, thresholdBy(served) ?? unseen);
  if (threshold === null)
    return refuse(`no threshold can be shown to ensure that ${risk.describe(`at most ${bound.maxRate}`)}`);
  return {
    status: 'certified',
    threshold,
    ...bound,
    runs: counting.length,
    basis: basisOf(counting),
    certifiedOn: { from: first.at },
  };
}

/** The default gate of an agent that has `runs` of the `fewest` runs that it takes. */
export function tooFewRuns(name: GateName, runs: number, fewest: number): Gate {
  const having = name.action === 'stop' ? 'a score after each step' : `a score for ${name.score}`;
  const reason =
    runs > 0 ? `only ${runs} of the ${fewest} runs that it takes` : `it takes labelled runs with ${having}`;
  return { status: 'default', runs, needed: Math.max(0, fewest - runs), reason };
}

export function basisOf(examples: readonly Example[]): LabelSource | undefined {
  return LABEL_SOURCES.findLast((source) => examples.some((example) => example.source === source));
}

/** How many of the right and of the wrong runs a threshold fires on. */
export function firingOf(
  { scorer, sample }: Basis,
  threshold: number,
): Record<'right' | 'wrong', Proportion> {
  const among = (right: boolean): Proportion => {
    const runs = sample.examples.filter((run) => isRight(run, scorer.name.action) === right);
    const countBy = ({ scoreOf }: Scorer): number =>
      runs.filter((run) => isBelow(scoreOf(run), threshold)).length;
    // The served model flatters the runs that it saw, so it can only make the figure worse.
    const count = (right ? Math.max : Math.min)(countBy(scorer), countBy(scorer.served ?? scorer));
    return { count, n: runs.length };
  };
  return { right: among(true), wrong: among(false) };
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
  const total = sum(examples.map((run) => run.cost + (run.recovery?.cost ?? 0)));
  return examples.flatMap((run) => {
    const saved = run.correct === correct && scorer.lowsOf(run).find(([score]) => score < threshold)?.[1];
    return saved ? saved / total : [];
  });
}

/** The gate with what it does on its sample. A report holds no step scores, so it could not replay a stop gate itself. */
export function withEffect(gate: Gate, basis: Basis, intents: readonly string[]): Gate {
  const { scorer, sample } = basis;
  const { threshold = 0 } = gate;
  const { right } = firingOf(basis, threshold);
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
    ...(right.n > 0 && { disturbed: right.count / right.n }),
    ...(scorer.name.action === 'stop' && { costSaved: sum(sharesSaved(basis, threshold, false)) }),
    ...(rates.size > 0 && {
      byIntent: Object.fromEntries([...rates].map(([intent, rate]) => [intentKey(intent), rate])),
    }),
  };
}

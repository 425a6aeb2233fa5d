// The thresholds that would have saved most on a set of runs. Taking the best sum over all scores
// below a cut is the same as acting wherever an isotonic fit of the saving is above 0.

import { max } from 'simple-statistics';
import { roundScore } from '../../statistics/metrics/levels.js';
import { unitHash } from '../../statistics/random.js';

/** What the gate saves if it fires at this score, and what handing over there would save. */
export type Saving = { task: string; score: number; gate: number; handOver: number };

export type Cuts = { threshold: number; handOver: number };

/** Thresholds are at least `floor` and at most `ceiling`. Of those within `margin` of the best, the highest is taken. */
export type Limits = { floor: number; ceiling: number; margin: number; gateCanPay: boolean };

/** Above every score. */
const ALWAYS = 1.000001;

const FOLDS = 5;

/** `savings` are sorted by score. */
export function cheapestCuts(savings: readonly Saving[], limits: Limits): Cuts {
  const options = [{ threshold: 0, handOver: 0, saved: 0 }];
  let [byGate, byHandOver] = [0, 0];
  let below = { handOver: 0, extra: 0 };
  for (const [index, { score, gate, handOver }] of savings.entries()) {
    if (score >= limits.ceiling) break;
    byGate += gate;
    byHandOver += handOver;
    const next = savings[index + 1]?.score;
    if (next !== undefined && roundScore(next) === roundScore(score)) continue;
    const threshold = Math.min(limits.ceiling, next === undefined ? ALWAYS : roundScore((score + next) / 2));
    if (!limits.gateCanPay || byHandOver - byGate > below.extra)
      below = { handOver: threshold, extra: byHandOver - byGate };
    options.push({ threshold, handOver: below.handOver, saved: byGate + below.extra });
  }
  const most = max(options.map(({ saved }) => saved));
  const chosen =
    limits.margin > 0
      ? options.findLast(({ saved }) => saved >= most - limits.margin)
      : options.find(({ saved }) => saved === most);
  return { threshold: Math.max(limits.floor, chosen?.threshold ?? 0), handOver: chosen?.handOver ?? 0 };
}

export function savedBy({ threshold, handOver }: Cuts, saving: Saving): number {
  return saving.score < handOver ? saving.handOver : saving.score < threshold ? saving.gate : 0;
}

/** For each of `savings`, what it gives under the cuts that the other tasks choose. */
export function savedUnseen(savings: readonly Saving[], limits: Limits): number[] {
  const folds = savings.map(({ task }) => Math.floor(FOLDS * unitHash(`cost\n${task}`)));
  const cuts = Array.from({ length: FOLDS }, (_, fold) =>
    cheapestCuts(
      savings.filter((_, i) => folds[i] !== fold),
      limits,
    ),
  );
  return savings.map((saving, i) => savedBy(cuts[folds[i] ?? 0] as Cuts, saving));
}

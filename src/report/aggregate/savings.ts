// What obeying the gates saved, against answering at once. Drafts and labels tell what they can, run by
// run. The rest is priced by `probability`, and each doubt is drawn many times over to give the interval.

import { probit, quantile } from 'simple-statistics';
import type { Policy } from '../../contract/policy.js';
import type { Report, Savings } from '../../contract/report.js';
import { wasCutShort } from '../../contract/rules/eligibility.js';
import { modelOf } from '../../decision/model.js';
import type { Proportion } from '../../statistics/bounds/intervals.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { seededRandom } from '../../statistics/random.js';
import type { RunSummary } from '../summary/summary.js';
import type { Outcomes } from './counting.js';
import { countOutcome, entryOf, noOutcomes } from './counting.js';

/** Runs that a gate acted on in one way. `chances` sums their first answers' probabilities. */
type Acted = Outcomes & { chances: number };

export type SavingsTally = {
  runs: number;
  recovery: { runs: number; cost: number; calls: number };
  /** Recovered runs, by what their drafts show of the answer. */
  kept: Acted;
  changed: Acted & { spoiled: number; unmended: number; needless: number };
  undrafted: Acted;
  handedOver: Acted;
  stopped: Acted;
  /** By number of calls: the stopped runs, and the finished ones with their cost, weighted by their chance of being wrong. */
  lengths: Map<number, { stopped: number; wrong: number; wrongCost: number }>;
  /** Labelled runs that the gate would have acted on but did not, which show how far off `probability` is there. */
  spared: Proportion & { chances: number };
};

export function startSavings(): SavingsTally {
  const acted = (): Acted => ({ ...noOutcomes(), chances: 0 });
  return {
    runs: 0,
    recovery: { runs: 0, cost: 0, calls: 0 },
    kept: acted(),
    changed: { ...acted(), spoiled: 0, unmended: 0, needless: 0 },
    undrafted: acted(),
    handedOver: acted(),
    stopped: acted(),
    lengths: new Map(),
    spared: { count: 0, n: 0, chances: 0 },
  };
}

/** The run when it would have answered: its `probability`, whether the served gate fires, and whether on a hand-over. */
type FirstAnswer = { probability: number | null; fires: boolean; handsOver: boolean };

export function tallySavings(
  tally: SavingsTally,
  run: RunSummary,
  correct: boolean | null,
  first: FirstAnswer,
): void {
  const { recovery } = run;
  const chance = first.probability ?? 0.5;
  const length = entryOf(tally.lengths, run.calls, () => ({ stopped: 0, wrong: 0, wrongCost: 0 }));
  if (!wasCutShort(run) && !recovery) {
    const wrong = 1 - (correct === null ? chance : Number(correct));
    length.wrong += wrong;
    length.wrongCost += wrong * run.cost;
  }
  if (run.control || run.policy === undefined || run.gated === false) {
    if (!first.fires || recovery || correct === null) return;
    tally.spared.n++;
    tally.spared.count += Number(correct);
    tally.spared.chances += chance;
    return;
  }

  tally.runs++;
  if (recovery) {
    tally.recovery.runs++;
    tally.recovery.cost += recovery.cost;
    tally.recovery.calls += recovery.calls;
  }
  let acted: Acted;
  if (wasCutShort(run)) acted = first.handsOver ? tally.handedOver : tally.stopped;
  else if (recovery)
    acted = recovery.changed === null ? tally.undrafted : recovery.changed ? tally.changed : tally.kept;
  else return;
  countOutcome(acted, correct);
  acted.chances += chance;
  if (acted === tally.stopped) length.stopped++;
  // A label on the draft itself settles what a changed answer leaves in doubt.
  if (acted === tally.changed && recovery?.firstCorrect === true)
    tally.changed[correct ? 'needless' : 'spoiled']++;
  if (acted === tally.changed && recovery?.firstCorrect === false && !correct) tally.changed.unmended++;
}

const DRAWS = 1_000;

export function savingsOf(tally: SavingsTally, policy: Policy): Report['savings'] {
  const { runs, recovery, kept, changed, handedOver, stopped } = tally;
  if (runs === 0) return null;
  const { wrongAnswerCost, handOverCost, recoveryCost } = policy.settings;
  const spent = recoveryCost === null ? recovery.cost : recoveryCost * recovery.runs;
  const [check, unspent] = [checkOfModel(tally, policy), costToCome(tally)];
  const worth = ({ rescued, spoiled, abandoned, spared }: Effects, wrongCost: number): number =>
    wrongCost * (rescued - spoiled + abandoned) -
    (handOverCost ?? wrongCost) * (handedOver.runs + stopped.runs) -
    spent +
    spared * unspent;

  const likely = effectsOf(tally, check, () => 0);
  const random = seededRandom(1);
  const draws = Array.from({ length: DRAWS }, () => effectsOf(tally, check, () => probit(random())));
  function totalAt(wrongCost: number): NonNullable<Savings['total']> {
    const estimate = worth(likely, wrongCost);
    const [low = 0, high = 0] = quantile(
      draws.map((each) => worth(each, wrongCost)),
      [0.025, 0.975],
    );
    return { estimate, low: Math.min(low, estimate), high: Math.max(high, estimate) };
  }
  return {
    runs,
    recovered: recovery.runs,
    rescued: Math.round(likely.rescued),
    spoiled: Math.round(likely.spoiled),
    handedOver: handedOver.runs,
    stopped: stopped.runs,
    recoveryCalls: recovery.calls,
    measured: kept.runs + changed.correct + changed.spoiled + changed.unmended,
    total: wrongAnswerCost === null ? null : totalAt(wrongAnswerCost),
  };
}

/** How much to add to a mean probability, and how many runs that figure is worth. */
type Check = { bias: number; runs: number };

/** A model has seen few runs like those that a gate fires on, and they were earlier ones. So they count for a third. */
function checkOfModel({ runs, recovery, handedOver, spared }: SavingsTally, policy: Policy): Check {
  const error = spared.count - spared.chances;
  const isRefuted = error ** 2 > spared.n;
  const learned =
    modelOf(policy)?.probability && !isRefuted
      ? (policy.labelled * (recovery.runs + handedOver.runs)) / runs / 3
      : 0;
  const worth = 1 + Math.min(learned, MOST_MODEL_RUNS) + spared.n;
  return { bias: error / worth, runs: worth };
}

/** However many runs a model has seen, it may be off by a few points. */
const MOST_MODEL_RUNS = 200;
/** `probability` is learned on finished runs, and says less of one that was stopped. */
const STOPPED_RUNS_WORTH = 6;

/** What the stopped runs would have gone on to spend: as much as wrong runs that got as far. */
function costToCome({ lengths }: SavingsTally): number {
  let [total, wrong, cost, costOfACall] = [0, 0, 0, 0];
  for (const [calls, length] of [...lengths].sort(([a], [b]) => b - a)) {
    if (wrong > 0) total += (length.stopped * (cost - calls * costOfACall)) / wrong;
    wrong += length.wrong;
    cost += length.wrongCost;
    costOfACall += length.wrongCost / Math.max(1, calls);
  }
  return total;
}

/** `abandoned` counts the wrong answers among the runs cut short, and `spared` is a factor on their cost to come. */
type Effects = { rescued: number; spoiled: number; abandoned: number; spared: number };

/** One way that things may have gone. `normal` gives a standard normal number for each doubt, or 0 for the likeliest. */
function effectsOf(
  { kept, changed, undrafted, handedOver, stopped }: SavingsTally,
  check: Check,
  normal: () => number,
): Effects {
  const shareOf = (share: number, n: number, z: number): number =>
    wilsonInterval({ count: n * clamp(share, 0, 1), n }, Math.abs(z))[z < 0 ? 'low' : 'high'];
  const countOf = (runs: number, share: number): number =>
    clamp(runs * share + normal() * Math.sqrt(Math.max(0, runs * share * (1 - share))), 0, runs);
  const rightAtLast = ({ runs, correct, wrong }: Acted): number =>
    correct +
    countOf(
      runs - correct - wrong,
      shareOf((correct + 0.5) / (correct + wrong + 1), correct + wrong + 1, normal()),
    );
  const modelError = normal();
  const rightAtFirst = (runs: number, chances: number, worth = check.runs): number =>
    runs > 0 ? countOf(runs, shareOf(chances / runs + check.bias, worth, modelError)) : 0;

  // A changed answer that is right was wrong before. One that is wrong was spoiled, as far as the
  // kept answers fall short of the right first answers that were to be expected.
  const mended = rightAtLast(changed);
  const unexplained =
    rightAtFirst(kept.runs + changed.runs, kept.chances + changed.chances) -
    rightAtLast(kept) -
    changed.needless;
  const spoiled = clamp(unexplained, changed.spoiled, changed.runs - mended - changed.unmended);
  const gained = rightAtLast(undrafted) - rightAtFirst(undrafted.runs, undrafted.chances);
  const lost =
    rightAtFirst(handedOver.runs, handedOver.chances) +
    rightAtFirst(stopped.runs, stopped.chances, STOPPED_RUNS_WORTH);
  return {
    rescued: mended - changed.needless + Math.max(0, gained),
    spoiled: spoiled + Math.max(0, -gained),
    abandoned: handedOver.runs + stopped.runs - lost,
    spared: 2 ** (normal() / 2),
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

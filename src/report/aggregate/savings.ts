// What recovery did, and what obeying the gates saved.
import { probit, quantile } from 'simple-statistics';
import type { Policy } from '../../contract/policy.js';
import type { Recovery, Report } from '../../contract/report.js';
import { isUngated, wasCutShort } from '../../contract/rules/eligibility.js';
import { modelOf } from '../../decision/model.js';
import { addTreated, drawCount, noTreated, rightAtFirst, type Treated } from '../../fitting/effect.js';
import type { Interval } from '../../statistics/bounds/intervals.js';
import { seededRandom } from '../../statistics/random.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes, ratio } from './counting.js';

/** Some runs, with their cost and how many of them were cut short. */
type Arm = Outcomes & { cost: number; stopped: number };

export type RecoveryTally = ReturnType<typeof startRecovery>;

/** `stopped` is of all runs, whatever they obeyed. */
export function startRecovery() {
  const arm = (): Arm => ({ ...noOutcomes(), cost: 0, stopped: 0 });
  const drafts = { rescued: 0, needless: 0, spoiled: 0, unmended: 0 };
  return { recovered: arm(), gated: arm(), control: arm(), foundNew: 0, drafts, stopped: 0 };
}

export function tallyRecovery(tally: RecoveryTally, run: RunSummary, correct: boolean | null): void {
  const { kind, calls = 0, cost = 0, foundNew = false, firstCorrect = null } = run.intervention ?? {};
  tally.stopped += Number(wasCutShort(run));
  if (kind === 'recovered' || calls > 0) {
    countOutcome(tally.recovered, correct);
    tally.recovered.cost += cost;
    tally.foundNew += Number(foundNew);
    if (correct !== null && firstCorrect !== null)
      tally.drafts[firstCorrect ? (correct ? 'needless' : 'spoiled') : correct ? 'rescued' : 'unmended']++;
  }
  // A run from before any gate is of another time, and one that set out to obey and could not is of neither side.
  if (!run.control && (run.policy === undefined || run.gated === false)) return;
  const arm = run.control ? tally.control : tally.gated;
  countOutcome(arm, correct);
  arm.cost += run.cost;
  arm.stopped += Number(wasCutShort(run));
}

export function recoveryOf(tally: RecoveryTally, all: Outcomes, effect: Effect): Recovery {
  const { recovered, foundNew, drafts } = tally;
  const [gated, control] = [figuresOf(tally.gated), figuresOf(tally.control)];
  const netGain = effect(({ rescued, spoiled }) => (rescued - spoiled) / Math.max(1, gated.runs));
  const { estimate: difference, low, high } = netGain;
  const helps = low > 0 || high < 0 ? low > 0 : null;
  return {
    runs: recovered.runs,
    ofCorrect: ratio(recovered.correct, all.correct),
    ofWrong: ratio(recovered.wrong, all.wrong),
    foundNew: ratio(foundNew, recovered.runs),
    meanCost: ratio(recovered.cost, recovered.runs),
    drafts: Object.values(drafts).some((runs) => runs > 0) ? { ...drafts } : null,
    effect:
      gated.labelled > 0 && control.labelled > 0 ? { gated, control, difference, low, high, helps } : null,
  };
}

function figuresOf({ runs, correct, wrong, stopped, cost }: Arm): NonNullable<Recovery['effect']>['gated'] {
  const labelled = correct + wrong;
  return { runs, labelled, stopped, accuracy: ratio(correct, labelled), meanCost: ratio(cost, runs) };
}

export type SavingsTally = ReturnType<typeof startSavings>;

export function startSavings() {
  return {
    runs: 0,
    recovery: { runs: 0, cost: 0, calls: 0 },
    /** The recovered runs that have a label, and what they are seen to have come to. */
    recovered: { first: noTreated(), right: 0, rescued: 0, spoiled: 0 },
    /** The recovered runs that may have changed their answer. */
    unsettled: { labelled: 0, unlabelled: 0 },
    /** Runs that were cut short. Their labels judge whoever took them over. */
    handedOver: { first: noTreated(), delivered: noOutcomes() },
    stopped: { first: noTreated(), delivered: noOutcomes() },
    /** By number of calls: the stopped runs, and the finished ones with their cost, weighted by their chance of being wrong. */
    lengths: new Map<number, { stopped: number; wrong: number; wrongCost: number }>(),
    /** Ungated runs that the gate would have fired on, which show how far off `probability` is there. */
    untreated: { runs: 0, expected: 0, right: 0 },
  };
}

/** `correct` is the label that counts, and `first` the run when it asked: its probability, and whether the gate fires. */
export function tallySavings(
  tally: SavingsTally,
  run: RunSummary,
  correct: boolean | null,
  first: { probability: number | null; fires: boolean },
): void {
  const { intervention } = run;
  const chance = first.probability ?? 0.5;
  const length = entryOf(tally.lengths, run.calls, () => ({ stopped: 0, wrong: 0, wrongCost: 0 }));
  if (!intervention) {
    const wrong = 1 - (correct === null ? chance : Number(correct));
    length.wrong += wrong;
    length.wrongCost += wrong * run.cost;
  }
  if (isUngated(run) || run.gated === false) {
    if (!first.fires || intervention || correct === null) return;
    tally.untreated.runs++;
    tally.untreated.right += Number(correct);
    tally.untreated.expected += chance;
    return;
  }

  tally.runs++;
  if (!intervention) return;
  const { kind, changed, firstCorrect, cost, calls } = intervention;
  tally.recovery.runs += Number(kind === 'recovered' || calls > 0);
  tally.recovery.cost += cost;
  tally.recovery.calls += calls;
  if (kind !== 'recovered') {
    addTreated(tally[kind].first, chance, firstCorrect);
    countOutcome(tally[kind].delivered, correct);
    length.stopped += Number(kind === 'stopped');
    return;
  }
  if (changed !== false) tally.unsettled[correct === null ? 'unlabelled' : 'labelled']++;
  if (correct === null) return;
  addTreated(tally.recovered.first, chance, firstCorrect);
  tally.recovered.right += Number(correct);
  if (firstCorrect === !correct) tally.recovered[correct ? 'rescued' : 'spoiled']++;
}

/** One way that things may have gone. `gained` is the right answers less those without gates, and `unspent` what stops saved. */
type Draw = { rescued: number; spoiled: number; gained: number; unspent: number };

/** Gives any figure of what the gates did, with its 95% interval. */
export type Effect = (figure: (draw: Draw) => number) => Interval & { estimate: number };

const DRAWS = 1_000;

/** The draws leave some doubts out: in simulations, the middle 95% of them held the truth only 92 times in 100. */
const TAIL = 0.0125;

export function effectOf(tally: SavingsTally, policy: Policy): Effect {
  const [worth, toCome] = [worthOfModel(tally, policy), costToCome(tally)];
  const draw = (normal: () => number): Draw => drawOf(tally, policy, { worth, toCome }, normal);
  const random = seededRandom(1);
  const [likely, draws] = [draw(() => 0), Array.from({ length: DRAWS }, () => draw(() => probit(random())))];
  return (figure) => {
    const estimate = figure(likely);
    const [low = 0, high = 0] = quantile(draws.map(figure), [TAIL, 1 - TAIL]);
    return { estimate, low: Math.min(low, estimate), high: Math.max(high, estimate) };
  };
}

export function savingsOf(tally: SavingsTally, { settings }: Policy, effect: Effect): Report['savings'] {
  const { runs, recovery, recovered } = tally;
  if (runs === 0) return null;
  const { wrongAnswerCost, handOverCost, recoveryCost } = settings;
  const [handedOver, stopped] = [tally.handedOver.first.runs, tally.stopped.first.runs];
  const onRecovery = recoveryCost === null ? recovery.cost : recoveryCost * recovery.runs;
  const spent = onRecovery + (handOverCost ?? 0) * (handedOver + stopped);
  return {
    runs,
    recovered: recovery.runs,
    rescued: Math.round(effect(({ rescued }) => rescued).estimate),
    spoiled: Math.round(effect(({ spoiled }) => spoiled).estimate),
    handedOver,
    stopped,
    recoveryCalls: recovery.calls,
    measured: recovered.first.seenRight + recovered.first.seenWrong,
    total:
      wrongAnswerCost === null
        ? null
        : effect(({ gained, unspent }) => wrongAnswerCost * gained + unspent - spent),
  };
}

/** However many runs a model has seen, it may be off by a few points. */
const MOST_MODEL_RUNS = 200;
/** `probability` is learned on finished runs, and says less of one that was stopped. */
const STOPPED_RUNS_WORTH = 6;

/** In runs. A model has seen few first answers like those that a gate fires on, and earlier ones, so they count for a third. */
function worthOfModel({ runs, recovery, handedOver, untreated }: SavingsTally, policy: Policy): number {
  const isRefuted = (untreated.right - untreated.expected) ** 2 > untreated.runs;
  if (!modelOf(policy)?.probability || isRefuted) return 1;
  const firing = (recovery.runs + handedOver.first.runs) / Math.max(1, runs);
  return 1 + Math.min(MOST_MODEL_RUNS, ((policy.ungated ?? 0) * firing) / 3);
}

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

/** `normal` gives a standard normal number for each doubt, or 0 for the likeliest. */
function drawOf(
  { recovered, unsettled, handedOver, stopped, untreated }: SavingsTally,
  { settings }: Policy,
  { worth, toCome }: { worth: number; toCome: number },
  normal: () => number,
): Draw {
  const errorOfModel = normal();
  const right = (first: Treated): number => rightAtFirst(first, untreated, worth, [errorOfModel, normal()]);
  /** A count among the labelled runs, with that among the unlabelled ones like them. */
  const inAll = (count: number, labelled: number, unlabelled: number): number =>
    count + drawCount(unlabelled, count / Math.max(1, labelled), labelled + 1, [normal(), normal()]);
  // Without a label, a hand-over ends as the settings say: right if there is someone to take it.
  const delivered = ({ runs, correct, wrong }: Outcomes): number => {
    if (correct + wrong > 0) return inAll(correct, correct + wrong, runs - correct - wrong);
    return settings.handOverCost === null ? 0 : runs;
  };

  const net = recovered.right - right(recovered.first);
  const mended = Math.max(recovered.rescued, net + recovered.spoiled);
  const [rescued = 0, spoiled = 0] = [mended, mended - net].map((count) =>
    inAll(count, unsettled.labelled, unsettled.unlabelled),
  );
  const noOthers = { runs: 0, expected: 0, right: 0 };
  const givenUp =
    right(handedOver.first) +
    rightAtFirst(stopped.first, noOthers, STOPPED_RUNS_WORTH, [errorOfModel, normal()]);
  return {
    rescued,
    spoiled,
    gained: rescued - spoiled + delivered(handedOver.delivered) + delivered(stopped.delivered) - givenUp,
    unspent: toCome * 2 ** (normal() / 2),
  };
}

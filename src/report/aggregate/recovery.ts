// How often the agent recovers, and how runs that obey the gates stand beside control runs.

import type { Recovery } from '../../contract/report.js';
import { wasCutShort } from '../../contract/rules/eligibility.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, noOutcomes, type Outcomes, ratio } from './counting.js';
import type { Effect } from './savings.js';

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

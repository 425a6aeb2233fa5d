// The gates beside the one in the overview, and what obeying them did.
import type { AttemptCount } from '../../contract/choice.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { cost, counted, named, percent, points, thatApply, whole } from '../present/format.js';
import { attemptsText, gateSentence, ruleOf, stopText } from '../present/guarantees.js';
import { savingsBasis } from '../present/savings.js';
import { accuracyCells, type Section, type Sections } from '../present/table.js';

export const GATES: Sections = {
  'What it is served'({ served: { policy, version, intent, next }, waste, versions }) {
    const release = version === null ? '' : ` of release ${named(version)}`;
    const intents = intent === null ? 'all intents together' : `the intent ${named(intent)}`;
    const isMixed = policy > 0 && versions.some((row) => row.version !== version);
    const notes = thatApply(
      policy === 0
        ? 'The defaults: nothing has been fitted yet.'
        : `Policy ${policy}${release}, for ${intents}.`,
      isMixed && "The report's figures hold runs of other releases: filter by version for one.",
      // Without a score after each step, more runs of the same kind would never bring a stop gate.
      waste.calls > 0 && gateSentence(stopText(next)),
    );
    return { notes };
  },

  'What recovery did'({ gates, savings, served }) {
    const { runs, foundNew, meanCost, drafts, effect } = gates.recovery;
    const notes = thatApply(
      meanCost !== null &&
        `It ran in ${counted(runs, 'run')}, cost ${cost(meanCost, served.costUnit)} on average, and found something new in ${percent(foundNew)} of them.`,
      typeof effect?.helps === 'boolean' &&
        `It changes accuracy by ${points(effect.difference)} points (95% interval: ${points(effect.low)} to ${points(effect.high)}).`,
    );
    if (savings || !drafts) return { notes: [...notes, ...(savings ? savingsBasis(savings) : [])] };
    const shown = `Where drafts and labels show it, it rescued ${counted(drafts.rescued, 'wrong answer')}, left ${whole(drafts.unmended)} wrong, spoiled ${whole(drafts.spoiled)}, and was needless in ${whole(drafts.needless)}.`;
    return { notes: [...notes, shown] };
  },

  'Gates by intent'({ intents, served }) {
    const rateOf = (of: { runs: number; rate: number } | null): string | null =>
      of && of.runs >= ENOUGH_RUNS ? `${percent(of.rate)} of ${whole(of.runs)}` : null;
    const rows = intents.flatMap(({ intent, ownGate, gateRates }) => {
      const [recovery, stop] = [rateOf(gateRates.recovery), rateOf(gateRates.stop)];
      return ownGate || recovery || stop
        ? { intent, 'own gate': ownGate && ruleOf(ownGate), recovery, stop }
        : [];
    });
    const ofErrors = served.gates.recovery.bounds === 'maxAcceptedError';
    const key = `The share of correct runs that each gate fires on${ofErrors ? ', but for recovery the share of accepted answers that are wrong' : ''}. It was measured in the fit, so no filter applies.`;
    return { key, rows: intents.length > 1 ? rows : [] };
  },

  Attempts({ attempts, served }) {
    if (!attempts.some(({ attempt }) => attempt > 1)) return {};
    const limit = attemptsText(served);
    // A default's reason speaks of the fit's runs, which need not be these.
    if (limit.status === 'default') limit.promise = 'Too few labelled retries have been fitted to tune that.';
    const rows = attempts.map(({ attempt, ...part }) => ({ attempt, ...accuracyCells(part) }));
    return { key: gateSentence(limit), rows };
  },

  'Choosing among attempts': ({ choosing, served }) => choosingSection(choosing, served.costUnit),
};

export function choosingSection(counts: readonly AttemptCount[], costUnit: string): Section {
  return {
    key: 'How often each way of answering is correct, on the labelled tasks that had that many attempts. Chosen is what /v1/choose takes, by models that did not see the task.',
    rows: counts.map((row) => ({
      attempts: row.attempts,
      tasks: row.tasks,
      cost: cost(row.cost, costUnit),
      first: percent(row.first),
      majority: percent(row.majority),
      chosen: percent(row.chosen),
      'best possible': percent(row.bestPossible),
    })),
  };
}

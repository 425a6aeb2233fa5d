// The gates beside the one in the overview, and what obeying them did.
import type { AttemptCount } from '../../contract/choice.js';
import type { Report } from '../../contract/report.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { cost, counted, decimal, NO_FIGURE, named, percent, points, whole } from '../present/format.js';
import { attemptsText, gateSentence, ruleOf, stopText } from '../present/guarantees.js';
import { savingsBasis } from '../present/savings.js';
import { ACCURACY_COLUMNS, type Section, tableOf, thatApply } from '../present/table.js';

export function gateSections(report: Report): Section[] {
  const { choosing, served } = report;
  return [
    ...[policy, recovery, byIntent, attempts].map((section) => section(report)),
    choosingSection(choosing, served.costUnit),
  ];
}

function policy({ served, waste, versions, intents }: Report): Section {
  const { policy, version, intent, next } = served;
  const scope = thatApply(
    version !== null && `release ${named(version)}`,
    intent !== null && `intent ${named(intent)}`,
  );
  const notes = thatApply(
    policy === 0
      ? 'These are the defaults: nothing has been fitted yet.'
      : [`Policy ${policy}`, ...scope].join(', for ').concat('.'),
    policy > 0 &&
      versions.some((row) => row.version !== version) &&
      "The report's figures hold runs of other releases: filter by version for one.",
    intent === null &&
      intents.length === 1 &&
      intents[0]?.gateRates.recovery &&
      'The gates and their bounds are for all intents together.',
    // Without a score after each step, more runs of the same kind would never bring a stop gate.
    waste.calls > 0 && gateSentence(stopText(next)),
  );
  return { title: 'What it is served', notes };
}

function recovery({ gates, savings, served }: Report): Section {
  const { runs, foundNew, meanCost, drafts, effect } = gates.recovery;
  const notes = thatApply(
    meanCost !== null &&
      `Recovery ran in ${counted(runs, 'run')}, cost ${cost(meanCost, served.costUnit)} on average, and found something new in ${percent(foundNew)} of them.`,
    drafts &&
      !savings &&
      `Where drafts and labels show what it did, it rescued ${counted(drafts.rescued, 'wrong answer')}, left ${whole(drafts.unmended)} wrong, spoiled ${whole(drafts.spoiled)}, and was needless in ${whole(drafts.needless)}.`,
    typeof effect?.helps === 'boolean' &&
      `Control runs, which ignore the gates, show that recovery ${effect.helps ? 'helps' : 'hurts'}: by ${points(effect.difference)} points of accuracy (95% interval: ${points(effect.low)} to ${points(effect.high)}), against ${counted(effect.control.labelled, 'labelled control run')}.`,
    ...(savings ? savingsBasis(savings) : []),
  );
  return { title: 'What obeying did', notes };
}

function byIntent({ intents, served }: Report): Section {
  const rateText = (measured: { runs: number; rate: number } | null): string =>
    measured && measured.runs >= ENOUGH_RUNS
      ? `${percent(measured.rate)} of ${whole(measured.runs)}`
      : NO_FIGURE;
  const rows = intents.filter(
    ({ ownGate, gateRates }) =>
      ownGate || Object.values(gateRates).some((rate) => rateText(rate) !== NO_FIGURE),
  );
  const table = tableOf(intents.length > 1 ? rows : [], {
    intent: ({ intent }) => intent,
    'its own gate': ({ ownGate }) => (ownGate ? ruleOf(ownGate) : NO_FIGURE),
    'recovery gate': ({ gateRates }) => rateText(gateRates.recovery),
    'stop gate': ({ gateRates }) => rateText(gateRates.stop),
  });
  const but =
    served.gates.recovery.bounds === 'maxAcceptedError'
      ? ', but for the recovery gate the share of accepted answers that are wrong'
      : '';
  const key = `The share of correct runs that each gate fires on${but}. It was measured in the fit, so no filter applies.`;
  return { title: 'Gates by intent', table, key };
}

/** Only for an agent that retries. A default's reason speaks of the fit's runs, which need not be these. */
function attempts({ attempts, served }: Report): Section {
  const limit = attemptsText(served);
  return {
    title: 'Attempts',
    key: gateSentence(
      limit.status === 'default'
        ? { ...limit, promise: 'Too few labelled retries have been fitted to tune that.' }
        : limit,
    ),
    table: tableOf(attempts.some(({ attempt }) => attempt > 1) ? attempts : [], {
      attempt: ({ attempt }) => whole(attempt),
      ...ACCURACY_COLUMNS,
    }),
  };
}

export function choosingSection(counts: readonly AttemptCount[], costUnit: string): Section {
  const table = tableOf(counts, {
    attempts: ({ attempts }) => whole(attempts),
    tasks: ({ tasks }) => whole(tasks),
    [`cost (${costUnit})`]: (row) => decimal(row.cost),
    first: ({ first }) => percent(first),
    majority: ({ majority }) => percent(majority),
    chosen: ({ chosen }) => percent(chosen),
    'best possible': ({ bestPossible }) => percent(bestPossible),
  });
  const key =
    'How often each way of answering is correct, on the labelled tasks that had that many attempts. Chosen is what /v1/choose takes, by models that did not see the task.';
  return { title: 'Choosing among attempts', table, key };
}

// A report's figures as tables of text, which terminals and pages lay out in their own ways.
import { sum } from 'simple-statistics';
import type { Group, ScoreBlock } from '../../contract/figures.js';
import type { Report, Waste } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { ratio } from '../aggregate/counting.js';
import { FINDING_MEANINGS, toolTrait } from '../patterns/traits.js';
import { counted, decimal, NO_FIGURE, percent, range, signed, whole } from './format.js';
import { ruleOf } from './guarantees.js';

/** The first column names the row, and the others hold figures. `filters` list each row's runs. */
export type Table = {
  head: string[];
  rows: string[][];
  filters?: Record<string, string | undefined>[] | undefined;
};

/** Leaves out the columns that have no figure in any row. */
export function tableOf<Row>(
  rows: readonly Row[],
  columns: Record<string, (row: Row) => string>,
  filtersOf?: (row: Row) => Record<string, string | undefined>,
): Table {
  const filled = Object.entries(columns).filter(
    ([, cell], index) => index === 0 || rows.some((row) => cell(row) !== decimal(null)),
  );
  return {
    head: filled.map(([title]) => title),
    rows: rows.map((row) => filled.map(([, cell]) => cell(row))),
    filters: filtersOf && rows.map(filtersOf),
  };
}

export function bandText({ lo, hi }: { lo: number; hi: number }): string {
  const digits = hi - lo < 0.01 ? 4 : 2;
  return `${decimal(lo, digits)}–${decimal(hi, digits)}`;
}

export function scoresTable({ scores }: Report): Table {
  const rows = SCORE_NAMES.flatMap((name) => (scores[name] ? [{ name, ...scores[name] }] : []));
  return tableOf(rows, {
    score: ({ name }) => name,
    runs: ({ n }) => whole(n),
    mean: ({ meanScore }) => decimal(meanScore),
    ECE: ({ ece }) => decimal(ece, 3),
    noise: ({ eceFloor }) => decimal(eceFloor, 3),
    MCE: ({ mce }) => decimal(mce, 3),
    Brier: ({ brier }) => decimal(brier, 3),
    'log loss': ({ logLoss }) => decimal(logLoss, 3),
    AUROC: ({ auroc }) => decimal(auroc, 3),
    skill: ({ skill }) => signed(skill),
  });
}

export const SCORES_KEY =
  'ECE is the mean gap between score and accuracy, and noise is what chance alone would give. AUROC 0.5 is a coin, and skill 0 is always guessing the base rate. Evidence is no chance, so only its AUROC judges it.';

export function binsTable({ bins }: ScoreBlock): Table {
  return tableOf(
    bins.filter(({ n }) => n > 0),
    {
      score: bandText,
      runs: ({ n }) => whole(n),
      mean: ({ meanScore }) => decimal(meanScore),
      correct: ({ accuracy }) => percent(accuracy),
      '95% interval': range,
    },
  );
}

function wastedText({ wasted, calls }: Waste): string {
  return percent(ratio(wasted, calls));
}

export function toolsTable({ tools }: Report): Table {
  return tableOf(
    tools,
    {
      tool: ({ tool }) => tool,
      runs: ({ runs }) => whole(runs),
      calls: ({ calls }) => whole(calls),
      wasted: wastedText,
      posted: ({ meanConfidence }) => decimal(meanConfidence),
      scored: ({ meanScore }) => decimal(meanScore),
      correct: ({ meanScoreCorrect }) => decimal(meanScoreCorrect),
      wrong: ({ meanScoreWrong }) => decimal(meanScoreWrong),
      adds: ({ contribution }) => signed(contribution),
      ECE: ({ calibration }) => decimal(calibration?.ece ?? null),
    },
    ({ tool }) => ({ pattern: toolTrait(tool) }),
  );
}

export const TOOLS_KEY =
  'Wasted calls failed or were repeats. Posted is the mean confidence that the agent gave. Scored is the mean call score, also shown for correct and for wrong runs. Adds is how far the tool moves evidence in a run.';

function groupColumns({ trust: { score } }: Report): Record<string, (group: Group) => string> {
  return {
    runs: ({ runs }) => whole(runs),
    labelled: ({ labelled }) => whole(labelled),
    correct: ({ accuracy }) => percent(accuracy),
    '95% interval': range,
    [score]: ({ scores }) => decimal(scores[score]?.meanScore ?? null),
    AUROC: ({ scores }) => decimal(scores[score]?.auroc ?? null),
  };
}

/** Worst first. Empty for a single intent, whose figures are those of the whole. */
export function intentsTable(report: Report): Table {
  // By the top of the interval, so that one wrong run does not make an intent the worst.
  const rows = report.intents.toSorted((a, b) => (a.high ?? 2) - (b.high ?? 2));
  return tableOf(
    rows.length > 1 ? rows : [],
    {
      intent: ({ intent }) => intent,
      ...groupColumns(report),
      'false success': ({ falseSuccess }) => whole(falseSuccess || null),
    },
    ({ intent }) => ({ intent }),
  );
}

export function intentsKey({ intents, runs }: Report): string {
  const others = runs - sum(intents.map((intent) => intent.runs));
  const leftOut =
    others > 0
      ? ` Only the ${intents.length} largest are listed, which leaves out ${counted(others, 'run')}.`
      : '';
  return `An intent is a kind of request, as posted or as inferred from the goal. Those most surely bad come first.${leftOut}`;
}

/** A rate on fewer runs than this says too little to show. */
const FEWEST_FOR_A_RATE = 20;

/** Empty for a single intent, or until a gate is fitted. */
export function gateRatesTable({ intents }: Report): Table {
  const rateText = (measured: { runs: number; rate: number } | null): string =>
    measured && measured.runs >= FEWEST_FOR_A_RATE
      ? `${percent(measured.rate)} of ${whole(measured.runs)}`
      : NO_FIGURE;
  const rows = intents
    .map(({ intent, gateRates, ownGate }) => ({
      intent,
      own: ownGate ? ruleOf(ownGate) : NO_FIGURE,
      recovery: rateText(gateRates.recovery),
      stop: rateText(gateRates.stop),
    }))
    .filter(({ own, recovery, stop }) => [own, recovery, stop].some((cell) => cell !== NO_FIGURE));
  return tableOf(intents.length > 1 ? rows : [], {
    intent: ({ intent }) => intent,
    'its own gate': ({ own }) => own,
    'recovery gate': ({ recovery }) => recovery,
    'stop gate': ({ stop }) => stop,
  });
}

export function gateRatesKey({ served }: Report): string {
  const ofRecovery =
    served.gates.recovery.bounds === 'maxAcceptedError'
      ? ', but for the recovery gate the share of accepted answers that are wrong'
      : '';
  return `The share of correct runs that each served gate fires on${ofRecovery}. It was measured in the fit, so no filter applies.`;
}

export function timelineTable(report: Report): Table {
  const { period, periods } = report.timeline;
  const shown = { hour: 16, day: 10, week: 10, month: 7, year: 4 }[period];
  return tableOf(periods, {
    [`${period} (UTC)`]: ({ from }) => from.slice(0, shown).replace('T', ' '),
    ...groupColumns(report),
  });
}

/** All calls, then those of each stage. */
export function wasteTable({ waste, stages }: Report): Table {
  return tableOf(waste.calls > 0 ? [{ stage: 'all calls', ...waste }, ...stages] : [], {
    stage: ({ stage }) => stage,
    calls: ({ calls }) => whole(calls),
    repeated: ({ repeated }) => whole(repeated),
    failed: ({ failed }) => whole(failed),
    wasted: ({ wasted }) => whole(wasted),
    share: wastedText,
  });
}

/** Empty for an agent that never retries. */
export function attemptsTable({ attempts }: Report): Table {
  return tableOf(attempts.some(({ attempt }) => attempt > 1) ? attempts : [], {
    attempt: ({ attempt }) => whole(attempt),
    runs: ({ runs }) => whole(runs),
    labelled: ({ labelled }) => whole(labelled),
    correct: ({ accuracy }) => percent(accuracy),
    '95% interval': range,
  });
}

export function runFindingsTable({ gates }: Report): Table {
  return tableOf(
    gates.findings,
    {
      finding: ({ code }) => `${code}: ${FINDING_MEANINGS[code]}`,
      role: ({ decides, muted }) => (decides ? (muted ? 'muted' : 'decides') : 'informs'),
      runs: ({ runs }) => whole(runs),
      'of correct': ({ disturbed }) => percent(disturbed),
      'of wrong': ({ caught }) => percent(caught),
    },
    ({ code }) => ({ finding: code }),
  );
}

/** Empty when every run is labelled, or none. */
export function coverageTable({ labels: { coverage } }: Report): Table {
  const bands = coverage.bands.filter(({ runs }) => runs > 0);
  const partial = bands.some(({ share }) => share !== 1) && bands.some(({ share }) => share !== 0);
  return tableOf(partial ? bands : [], {
    [coverage.score]: bandText,
    runs: ({ runs }) => whole(runs),
    labelled: ({ labelled }) => whole(labelled),
    share: ({ share }) => percent(share),
  });
}

// Where an agent fails, as one list: its patterns, its errors and its findings, in the order worth mending.

import { ALERT_CODES } from '../../contract/alerts.js';
import type { Report, ReportFinding } from '../../contract/report.js';
import { entryOf } from '../aggregate/counting.js';
import { FINDING_MEANINGS } from '../patterns/traits.js';
import { counted, decimal, NO_FIGURE, percent, shortened, whole } from './format.js';
import type { Table } from './tables.js';
import { tableOf } from './tables.js';

/** `runs` are the filters that list exactly the runs that it speaks of. */
export type Fix = {
  messages: string[];
  advice?: string | undefined;
  code?: ReportFinding['code'];
  tag?: 'alert' | 'possible' | 'growing' | undefined;
  runs?: { count: number; filters: Record<string, string> } | undefined;
};

/** Further ones are in the table of errors. */
const LEADING_ERRORS = 3;

/** Alerts lead, then the patterns. Without a clear one, the commonest errors take their place. */
export function fixesOf(report: Report): Fix[] {
  const { patterns, errors } = report;
  const findings = findingFixes(report);
  const [clear = [], possible = []] = ['clear', 'possible'].map((strength) =>
    patterns.filter((pattern) => pattern.strength === strength).map(patternFix),
  );
  const notable = errors
    .filter(({ id, runs }) => runs > 1 && !patterns.some((pattern) => pattern.id === id))
    .slice(0, LEADING_ERRORS)
    .map((error) => errorFix(error, report));
  return [
    ...findings.filter(({ tag }) => tag === 'alert'),
    ...clear,
    ...notable,
    ...possible,
    ...(report.labelled === 0 ? runFindingFixes(report) : []),
    ...findings.filter(({ tag }) => tag !== 'alert'),
  ];
}

/** Confidence this far above accuracy is worth a word. */
const OVERCONFIDENT = 0.2;

function patternFix(pattern: Report['patterns'][number]): Fix {
  const { id, description, strength, runs, accuracy, otherAccuracy, confidence } = pattern;
  const isConfident = confidence !== null && confidence >= Math.max(0.5, accuracy + OVERCONFIDENT);
  return {
    messages: [
      `${description} are right ${percent(accuracy)} of the time, against ${percent(otherAccuracy)} for the others.`,
    ],
    advice: isConfident
      ? `The agent does not notice: its confidence in them averages ${decimal(confidence)}.`
      : undefined,
    tag: strength === 'possible' ? 'possible' : undefined,
    runs: { count: runs, filters: { pattern: id } },
  };
}

function errorFix({ id, tool, example, runs, trend }: Report['errors'][number], report: Report): Fix {
  return {
    messages: [
      `In ${percent(runs / report.runs)} of runs, ${shortened(tool, 60)} fails with an error such as “${example}”`,
    ],
    tag: trend === 'growing' ? 'growing' : undefined,
    runs: { count: runs, filters: { pattern: id } },
  };
}

/** Without labels, the findings that hold runs back are the best sign of what goes wrong. */
function runFindingFixes({ gates, runs: all }: Report): Fix[] {
  return gates.findings
    .filter(({ decides, muted }) => decides && !muted)
    .map(({ code, runs }) => ({
      messages: [`In ${percent(runs / all)} of runs, ${FINDING_MEANINGS[code]} (${code}).`],
      runs: { count: runs, filters: { finding: code } },
    }));
}

const MOST_MESSAGES = 4;

/** Those of one code are told together, so that their advice is given once. */
function findingFixes({ findings, errors, gates }: Report): Fix[] {
  const fixes = new Map<string, Fix>();
  for (const { code, message, advice, data } of findings) {
    const error = errors.find(({ id }) => id === data.pattern);
    const fired = gates.findings.find((row) => row.code === (data.finding ?? code));
    const runs: Fix['runs'] = error
      ? { count: error.runs, filters: { pattern: error.id } }
      : fired && { count: fired.runs, filters: { finding: fired.code } };
    const tag = ALERT_CODES.some((each) => each === code) ? 'alert' : undefined;
    const fix = entryOf(fixes, code, (): Fix => ({ code, advice, tag, messages: [] }));
    fix.runs = fix.messages.push(message) === 1 ? runs : undefined;
  }
  return [...fixes.values()].map(({ messages, ...fix }) => {
    const more = messages.length > MOST_MESSAGES ? [`And ${messages.length - MOST_MESSAGES} more.`] : [];
    return { ...fix, messages: [...messages.slice(0, MOST_MESSAGES), ...more] };
  });
}

export function noPatternNote({ labelled }: Report): string {
  return labelled === 0
    ? 'Labels would show which kinds of run are wrong most often.'
    : 'No kind of run is clearly wrong more often than the rest.';
}

export function failingTasksNote({ failingTasks: { count, tasks } }: Report): string {
  return `${counted(count, 'task')} had several labelled attempts, and none was right.${count > tasks.length ? ` These are the ${tasks.length} tried most.` : ''}`;
}

export function failingTasksTable({ failingTasks }: Report): Table {
  return tableOf(
    failingTasks.tasks,
    { task: ({ task }) => task, runs: ({ wrong }) => whole(wrong) },
    ({ task }) => ({ task, correct: 'false' }),
  );
}

export function errorsTable({ errors }: Report): Table {
  return tableOf(
    errors,
    {
      error: ({ example }) => example,
      tool: ({ tool }) => tool,
      runs: ({ runs }) => whole(runs),
      calls: ({ calls }) => whole(calls),
      lately: ({ trend }) => trend ?? NO_FIGURE,
    },
    ({ id }) => ({ pattern: id }),
  );
}

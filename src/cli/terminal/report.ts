// A report, a list of runs and the thresholds, as a terminal shows them.

import type { Report } from '../../contract/report.js';
import type { RunPage } from '../../contract/run-views.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { inForce } from '../../decision/gates.js';
import { fixesOf } from '../../report/overview/fixes.js';
import { AT_A_GLANCE, overviewOf } from '../../report/overview/overview.js';
import { counted, named, percent, thatApply } from '../../report/present/format.js';
import {
  attemptsText,
  forecastText,
  ownStopOf,
  recoveryText,
  stopText,
} from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import { doubtText, matchesText, scoreCells, verdictText } from '../../report/present/runs.js';
import type { Answer, Item } from '../../report/present/table.js';
import { partsOf } from '../../report/sections/sections.js';
import { printable } from '../output.js';
import { paragraph, sectionLines, tableLines, titled } from './text.js';

export const FULL_HELP = 'print every section, and not only the overview';

/** The overview, which fits a screen. With `full`, its advice and every section follow. */
export function renderReport(report: Report, full = false): string {
  const [doing, ...others] = overviewOf(report) as [Answer, ...Answer[]];
  const overview = [
    ...paragraph(`${report.agent}: ${doing.headline}. ${doing.lines.join(' ')}`),
    ...others.flatMap((answer) => answerLines(answer, full)),
  ];
  if (report.runs === 0) return overview.join('\n');
  if (!full) {
    const doubts = report.doubts?.slice(0, AT_A_GLANCE).flatMap((doubt) => paragraph(doubtText(doubt), 2));
    const hint = 'For the rest, add --full. To list runs: calibrant runs AGENT, with their flags.';
    return [...overview, ...titled('The newest wrong runs', doubts ?? []), '', hint].join('\n');
  }
  const more = fixesOf(report).flatMap((item, index) =>
    index < AT_A_GLANCE ? [] : itemLines(item, index, full),
  );
  const sections = partsOf(report).flatMap(([, part]) => part.flatMap(sectionLines));
  return [...overview, ...titled('More to fix', more), ...sections].join('\n');
}

function answerLines({ question, headline, status, lines, items = [] }: Answer, full: boolean): string[] {
  const text = thatApply(headline && `${headline}${status ? ` (${status})` : ''}.`, ...lines).join(' ');
  return titled(question, [
    ...(text ? paragraph(text, 2) : []),
    ...items.flatMap((item, index) => itemLines(item, index, full)),
  ]);
}

function itemLines(
  { text, more = [], advice, codes = [], tag, runs }: Item,
  index: number,
  full: boolean,
): string[] {
  const marks = thatApply(tag, ...codes).join(', ');
  const details = full ? thatApply(...more, advice && `→ ${advice}`) : [];
  const texts = [`${marks && `[${marks}] `}${text}`, ...details];
  const [first = '', ...rest] = texts.flatMap((each) => paragraph(each, 5));
  const flags = Object.entries(runs?.filters ?? {}).flatMap(([name, value]) =>
    value ? `--${name} ${shellWord(value)}` : [],
  );
  const count = runs?.count === undefined ? 'Its runs' : counted(runs.count, 'run');
  // Not wrapped, so that it can be pasted.
  return [
    `${index + 1}.`.padStart(4) + first.slice(4),
    ...rest,
    ...(runs ? [printable(`     ${count}: ${flags.join(' ')}`)] : []),
  ];
}

/** Quoted so that pasting it runs nothing. */
function shellWord(text: string): string {
  return /^[\w:.@/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function renderRuns({ runs, nextCursor, total }: RunPage): string {
  if (runs.length === 0) return 'No runs match.';
  const rows = runs.map((run) => {
    const goal = run.goal?.replace(/\s+/g, ' ');
    return { run: run.id, task: run.task, verdict: verdictText(run), ...scoreCells(run), goal };
  });
  const more = nextCursor ? [`For more, add --cursor ${nextCursor}`] : [];
  const reasons = runs.flatMap(({ id, correct, judgement }) =>
    correct === false && judgement?.reason ? paragraph(doubtText({ run: id, reason: judgement.reason })) : [],
  );
  return [...tableLines(rows, 0), ...reasons, ...(total ? [matchesText(total)] : []), ...more].join('\n');
}

/** Each gate as a rule that the agent can follow, with what it promises or still needs. */
export function renderThresholds(thresholds: Thresholds, askedIntent?: string): string {
  const { agent, policy, score, recommended, intent, controlShare, next } = thresholds;
  const own = stopText(ownStopOf(thresholds));
  const instead = { ...own, rule: `Or, without assessments: ${own.rule.replace('Stop', 'stop')}` };
  const stops =
    score !== recommended || next.score === score || !inForce(next)
      ? [own]
      : [stopText(next), ...(thresholds.stop > 0 ? [instead] : [])];
  const notes = thatApply(
    ...forecastText(thresholds),
    score !== recommended && `Assessments follow ${recommended}: see --score ${recommended}.`,
    askedIntent !== undefined &&
      intent === null &&
      `Intent ${named(askedIntent)} has too few runs for gates of its own. These are for all intents together, and their bounds need not hold for it alone.`,
    `Run ${percent(controlShare)} of tasks as control runs, so that the gates can still be measured.`,
    ...(score === recommended ? nextSteps(thresholds) : []),
  );
  const title = `Thresholds on ${score} for ${agent}${intent === null ? '' : `, intent ${named(intent)}`} (policy ${policy}${policy === 0 ? ', the defaults' : ''})`;
  return [
    ...paragraph(title),
    ...[recoveryText(thresholds), ...stops, attemptsText(thresholds)].flatMap(({ rule, status, promise }) => [
      ...paragraph(`${rule} [${status}]`, 2),
      ...paragraph(promise, 4),
    ]),
    '',
    ...notes.flatMap((note) => paragraph(note)),
  ].join('\n');
}

import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import {
  CHOOSING_KEY,
  CHOOSING_TITLE,
  choosingTable,
  SIGNALS_KEY,
  signalsTable,
} from '../../report/present/answers.js';
import {
  errorsTable,
  failingTasksNote,
  failingTasksTable,
  fixesOf,
  noPatternNote,
} from '../../report/present/failures.js';
import { counted } from '../../report/present/format.js';
import { forecastText } from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import {
  countsNote,
  evidenceNotes,
  judgeNotes,
  labelNotes,
  recoveryNotes,
} from '../../report/present/notes.js';
import { VERSIONS_KEY, versionsTable } from '../../report/present/releases.js';
import { savingsBasis, savingsText } from '../../report/present/savings.js';
import { gateEffect, releaseNotes, servedGates } from '../../report/present/served.js';
import {
  attemptsTable,
  coverageTable,
  gateRatesKey,
  gateRatesTable,
  intentsKey,
  intentsTable,
  runFindingsTable,
  SCORES_KEY,
  scoresTable,
  type Table,
  TOOLS_KEY,
  timelineTable,
  toolsTable,
  wasteTable,
} from '../../report/present/tables.js';
import {
  bestWithin,
  limitOf,
  limitText,
  servedTradeOff,
  tradeOffsTable,
} from '../../report/present/trade-offs.js';
import { printable } from '../output.js';
import { DIAGRAM_KEY, reliabilityDiagram } from './diagram.js';
import { paragraph, section, tableLines } from './text.js';
import { gateLines } from './thresholds.js';

const MOST_ROWS = 12;

/**
 * How the agent is doing, what to fix, what it is served, and then the figures. A part with nothing to say is
 * left out. `thresholds` replaces what it is served.
 */
export function renderReport(report: Report, thresholds = servedLines(report)): string {
  const timeline = timelineTable(report);
  return [
    ...paragraph(`${report.agent}: ${countsNote(report)}`),
    ...section('What to fix first', [...fixLines(report), ...notes(fixNotes(report))]),
    ...section(
      'What the gates saved',
      notes(report.savings ? [savingsText(report.savings), ...savingsBasis(report.savings)] : []),
    ),
    ...thresholds,
    '',
    ...paragraph(report.trust.headline),
    ...paragraph(report.trust.detail),
    ...section('Tasks that always fail', explained(failingTasksTable(report), [failingTasksNote(report)])),
    ...section('Errors', explained(errorsTable(report))),
    ...section('The judge', notes(judgeNotes(report))),
    ...section(
      'Releases',
      explained(versionsTable(report.versions.length > 1 ? report.versions : []), [VERSIONS_KEY]),
    ),
    ...section('Scores', explained(scoresTable(report), [SCORES_KEY])),
    ...diagrams(report),
    ...whatIf(report, 'recovery'),
    ...whatIf(report, 'stop'),
    ...section('Recovery', notes(recoveryNotes(report))),
    ...section('Findings in runs', tableLines(runFindingsTable(report))),
    ...section('Tools', explained(toolsTable(report), [TOOLS_KEY, ...evidenceNotes(report)])),
    ...section('Intents', explained(intentsTable(report), [intentsKey(report)])),
    ...section('Gates by intent', explained(gateRatesTable(report), [gateRatesKey(report)])),
    ...section('Signals', explained(signalsTable(report), [SIGNALS_KEY])),
    ...section('Waste', explained(wasteTable(report))),
    ...section('Attempts', explained(attemptsTable(report))),
    ...section(CHOOSING_TITLE, explained(choosingTable(report.choosing), [CHOOSING_KEY])),
    ...section(
      'Over time',
      timeline.rows.length > 1 ? tableLines({ ...timeline, rows: timeline.rows.slice(-MOST_ROWS) }) : [],
    ),
    ...section('Labels', [...tableLines(coverageTable(report)), ...notes(labelNotes(report))]),
  ].join('\n');
}

function servedLines(report: Report): string[] {
  if (report.runs === 0) return [];
  const gates = Object.values(servedGates(report));
  return [
    ...section(
      'What it is served',
      gateLines(gates, [gateEffect(report) ?? [], forecastText(report.served), releaseNotes(report)].flat()),
    ),
    ...section('For a better gate', notes(nextSteps(report.served))),
  ];
}

function fixLines(report: Report): string[] {
  return fixesOf(report).flatMap(({ code, tag, messages, advice, runs }, index) => {
    const marks = [tag, code].filter(Boolean).join(', ');
    const flags = Object.entries(runs?.filters ?? {}).map(([name, value]) => `--${name} ${shellWord(value)}`);
    const texts = [
      `${marks && `[${marks}] `}${messages[0]}`,
      ...messages.slice(1),
      ...(advice ? [`→ ${advice}`] : []),
    ];
    const [first = '', ...rest] = texts.flatMap((text) => paragraph(text, 5));
    return [
      `${index + 1}.`.padStart(4) + first.slice(4),
      ...rest,
      ...(runs ? [printable(`     ${counted(runs.count, 'run')}: ${flags.join(' ')}`)] : []),
    ];
  });
}

function fixNotes(report: Report): string[] {
  const isClear = report.patterns.some(({ strength }) => strength === 'clear');
  return [
    ...(report.runs > 0 && !isClear ? [noPatternNote(report)] : []),
    ...(fixesOf(report).some(({ runs }) => runs)
      ? ['To list the runs, add their flag to "calibrant runs AGENT".']
      : []),
  ];
}

/** Quoted so that pasting it runs nothing. */
function shellWord(text: string): string {
  return /^[\w:.@/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function notes(texts: readonly string[]): string[] {
  return texts.flatMap((text) => paragraph(text, 2));
}

function explained({ head, rows }: Table, texts: readonly string[] = []): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > MOST_ROWS ? [`… and ${rows.length - MOST_ROWS} more, with --json.`] : [];
  return [...tableLines({ head, rows: rows.slice(0, MOST_ROWS) }), ...notes([...more, ...texts])];
}

function diagrams({ scores }: Report): string[] {
  const lines = SCORE_NAMES.flatMap((name) =>
    scores[name] ? section(`Reliability of ${name}`, reliabilityDiagram(scores[name])) : [],
  );
  return lines.length > 0 ? [...lines, ...paragraph(DIAGRAM_KEY, 2)] : [];
}

function whatIf(report: Report, gate: 'recovery' | 'stop'): string[] {
  const limit = limitOf(report.served, gate, DEFAULT_SETTINGS);
  const rows = bestWithin(report, gate, limit);
  if (!limit || rows.length === 0) return [];
  return section(
    `What if ${gate} ${limitText(limit)}`,
    explained(tradeOffsTable([servedTradeOff(report, gate), ...rows]), [
      `Replayed on ${counted(report.gates.whatIf.runs, 'labelled run')}, and not certified.`,
    ]),
  );
}

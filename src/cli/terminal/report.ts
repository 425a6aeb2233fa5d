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
import { counted } from '../../report/present/format.js';
import { attemptsText, savingText } from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import {
  countsNote,
  evidenceNotes,
  fixesOf,
  judgeNotes,
  labelNotes,
  recoveryNotes,
} from '../../report/present/notes.js';
import { versionsTable } from '../../report/present/releases.js';
import { releaseNotes, servedGates } from '../../report/present/served.js';
import {
  attemptsTable,
  coverageTable,
  gateRatesKey,
  gateRatesTable,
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
import { DIAGRAM_KEY, reliabilityDiagram } from './diagram.js';
import { paragraph, section, tableLines } from './text.js';
import { gateLines } from './thresholds.js';

const MOST_ROWS = 12;

/**
 * What the agent is served, the verdict, what to fix, and then the figures. A part with nothing to say is
 * left out. `thresholds` stands in for the first part.
 */
export function renderReport(report: Report, thresholds = servedLines(report)): string {
  const timeline = timelineTable(report);
  return [
    ...paragraph(`${report.agent}: ${countsNote(report)}`),
    ...thresholds,
    '',
    ...paragraph(report.trust.headline),
    ...paragraph(report.trust.detail),
    ...section('What to fix first', findingLines(report)),
    ...section('The judge', notes(judgeNotes(report))),
    ...section('Releases', explained(versionsTable(report.versions.length > 1 ? report.versions : []))),
    ...section('Scores', explained(scoresTable(report), [SCORES_KEY])),
    ...diagrams(report),
    ...whatIf(report, 'recovery'),
    ...whatIf(report, 'stop'),
    ...section('Recovery', notes(recoveryNotes(report))),
    ...section('Findings in runs', tableLines(runFindingsTable(report))),
    ...section('Tools', explained(toolsTable(report), [TOOLS_KEY, ...evidenceNotes(report)])),
    ...section('Intents', explained(intentsTable(report))),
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
  const gates = [...Object.values(servedGates(report)), attemptsText(report.served)];
  return [
    ...section(
      'What it is served',
      gateLines(gates, [...savingText(report.served), ...releaseNotes(report)]),
    ),
    ...section('For a better gate', notes(nextSteps(report.served))),
  ];
}

function findingLines(report: Report): string[] {
  return fixesOf(report).flatMap(({ code, messages, advice }, index) => [
    `${`${index + 1}.`.padStart(4)} ${code}`,
    ...[...messages, `→ ${advice}`].flatMap((text) => paragraph(text, 5)),
  ]);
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

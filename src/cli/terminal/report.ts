import type { Report } from '../../contract/report.js';
import type { Answer, Item } from '../../report/overview/answer.js';
import { fixesOf } from '../../report/overview/fixes.js';
import { AT_A_GLANCE, overviewOf } from '../../report/overview/overview.js';
import { counted } from '../../report/present/format.js';
import { doubtText } from '../../report/present/runs.js';
import { partsOf } from '../../report/sections/sections.js';
import { printable } from '../output.js';
import { paragraph, sectionLines, titled } from './text.js';

export const FULL_HELP = 'print every section, and not only the overview';

/** The overview, which fits a screen. With `full`, its advice and every section follow. */
export function renderReport(report: Report, full = false): string {
  const [doing, ...others] = overviewOf(report) as [Answer, ...Answer[]];
  const overview = [
    ...paragraph(`${report.agent}: ${doing.headline}. ${doing.lines.join(' ')}`),
    ...others.flatMap((answer) => answerLines(answer, full)),
  ];
  if (report.runs === 0) return overview.join('\n');
  if (!full)
    return [
      ...overview,
      ...titled(
        'The newest wrong runs',
        report.doubts?.slice(0, AT_A_GLANCE).flatMap((doubt) => paragraph(doubtText(doubt), 2)) ?? [],
      ),
      '',
      'For the rest, add --full. To list runs: calibrant runs AGENT, with their flags.',
    ].join('\n');
  const more = fixesOf(report).flatMap((item, index) =>
    index < AT_A_GLANCE ? [] : itemLines(item, index, full),
  );
  const sections = partsOf(report).flatMap(([, part]) => part.flatMap(sectionLines));
  return [...overview, ...titled('More to fix', more), ...sections].join('\n');
}

function answerLines({ question, headline, status, lines, items = [] }: Answer, full: boolean): string[] {
  const text = [...(headline ? [`${headline}${status ? ` (${status})` : ''}.`] : []), ...lines].join(' ');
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
  const marks = [...(tag ? [tag] : []), ...codes].join(', ');
  const texts = [
    `${marks && `[${marks}] `}${text}`,
    ...(full ? [...more, ...(advice ? [`→ ${advice}`] : [])] : []),
  ];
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

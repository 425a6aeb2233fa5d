// How a table writes numbers and dates. An ambiguous one is refused here, before any row is stored.
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import { type FileOptions, flag } from '../options.js';
import type { Conventions } from './cells.js';
import type { Column } from './columns.js';
import type { DateOrder } from './dates.js';
import type { DecimalMark } from './numbers.js';
import type { Clues, Sighting, Spread, Survey } from './survey.js';

/** What the survey and the user's options settle. Throws where they leave two readings. */
export function conventionsOf(survey: Survey, delimiter: string, options: FileOptions): Conventions {
  if (survey.splitVerdict && !options.verdicts) {
    const remedy = `if it judges each call, pass ${flag('verdicts', 'event')}; to let the last row count, "run"`;
    throw new Problem(422, `line ${survey.splitVerdict}: "correct" changes within one run; ${remedy}`);
  }
  return {
    decimal: options.decimal ?? decimalMarkOf(survey, delimiter),
    dates: options.dates ?? dateOrderOf(survey.dates),
    scales: scalesOf(survey.spreads, options.scale),
  };
}

function decimalMarkOf(
  { decimal: { doubtful, ways }, lenientMarks }: Survey,
  delimiter: string,
): DecimalMark | undefined {
  const marks = ways.size > 0 || doubtful ? ways : lenientMarks;
  if (marks.size === 1) return [...marks][0];
  if (!doubtful) return undefined;
  if (marks.size === 0 && delimiter === ',' && doubtful.cell.includes('.')) return 'point';
  throw ambiguous(
    doubtful,
    `may have a decimal or a thousands mark; pass ${flag('decimal', 'point')}, or "comma"`,
  );
}

function dateOrderOf({ doubtful, ways }: Clues<DateOrder>): DateOrder | undefined {
  const [order = 'day-first'] = ways;
  if (!doubtful || ways.size === 1) return order;
  if (doubtful.column.lenient) return undefined;
  const cause = ways.size > 1 ? 'is among dates of both orders' : 'may have the day or the month first';
  throw ambiguous(doubtful, `${cause}; pass ${flag('dates', 'day-first')}, or "month-first"`);
}

function scalesOf(spreads: Map<Column, Spread>, given: string | undefined): Map<Column, number> {
  // A few large values among fractions are slips, which are rejected row by row.
  const scaled = [...spreads].filter(([, { aboveOne, fractions }]) => aboveOne > fractions);
  if (given) return new Map((scaled.length > 0 ? scaled : [...spreads]).map(([column]) => [column, +given]));
  for (const [column, { first, largest }] of scaled) {
    if (!first || column.heading.includes('%')) continue;
    const top = largest > 10 ? 100 : 10;
    throw ambiguous(
      first,
      `is not between 0 and 1; if the scale runs to ${top}, pass ${flag('scale', `${top}`)}`,
    );
  }
  return new Map(scaled.map(([column]) => [column, 100]));
}

function ambiguous({ line, cell, column }: Sighting, cause: string): Problem {
  return new Problem(422, `line ${line}: ${quoted(cell)} in the column ${quoted(column.heading)} ${cause}`);
}

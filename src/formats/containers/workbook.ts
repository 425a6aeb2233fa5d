// A workbook is read as the table that saving its sheet as CSV would give.
import readWorkbook from 'read-excel-file/node';
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import { listed, Unrecognised } from '../columns/mapping.js';
import { openCsv } from '../columns/read.js';
import type { FileOptions } from '../options.js';
import type { Items, Warn } from '../raw-item.js';

const ROWS_A_PIECE = 500;

/** Takes the first sheet that holds runs. */
export async function openWorkbook(path: string, options: FileOptions, warn: Warn): Promise<Items> {
  const all = await readWorkbook(path, { trim: false }).catch((cause: Error) => {
    throw new Problem(400, `this workbook cannot be read (${cause.message}): save the sheet as CSV`, {
      cause,
    });
  });
  const sheets = all.filter(({ data }) => data.length > 0);
  let refusal: Unrecognised | undefined;
  for (const { sheet, data } of sheets) {
    try {
      const items = await openCsv(
        () => linesOf(data),
        { decimal: 'point', ...options, delimiter: ',' },
        warn,
      );
      const others = sheets.map((other) => other.sheet).filter((name) => name !== sheet);
      if (others.length > 0) warn(`read the sheet ${quoted(sheet)}, and passed over ${listed(others)}`);
      return items;
    } catch (error) {
      if (!(error instanceof Unrecognised)) throw error;
      refusal ??= error;
    }
  }
  throw refusal ?? new Unrecognised('the workbook is empty');
}

async function* linesOf(rows: unknown[][]): AsyncGenerator<string> {
  for (let start = 0; start < rows.length; start += ROWS_A_PIECE) {
    yield rows
      .slice(start, start + ROWS_A_PIECE)
      .map((row) => `${row.map(cellOf).join(',')}\n`)
      .join('');
  }
}

function cellOf(value: unknown): string {
  if (typeof value === 'string') return `"${value.replaceAll('"', '""')}"`;
  return value instanceof Date ? value.toISOString() : `${value ?? ''}`;
}

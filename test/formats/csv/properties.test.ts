import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Problem } from '../../../src/contract/problem.js';
import { trials } from '../../support/trials.js';
import { read } from './support.js';

const rowArbitrary = fc.record({
  goal: fc.string({ unit: fc.constantFrom(...'ab é,;|"\t\r\n') }).map((text) => ` g${text}`),
  thousandths: fc.integer({ min: 0, max: 1000 }),
  correct: fc.constantFrom(true, false, undefined),
  day: fc.integer({ min: 13, max: 28 }),
});

const ENCODINGS = {
  utf8: (text: string) => Buffer.from(text),
  bom: (text: string) => Buffer.from(`\uFEFF${text}`),
  utf16le: (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  utf16be: (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  windows1252: (text: string) => Buffer.from(text, 'latin1'),
};

const styleArbitrary = fc.record({
  encode: fc.constantFrom(...Object.values(ENCODINGS)),
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  padding: fc.constantFrom('', ' '),
  decimal: fc.constantFrom('.', ','),
  verdicts: fc.constantFrom(['false', 'true'], ['NO', 'Yes'], ['0', '1'], ['0.0', '1.0']),
  date: fc.constantFrom('2026-03-D', 'D/03/2026', '3/D/26', 'D.03.2026', 'D Mar 2026'),
  percent: fc.boolean(),
  upperCase: fc.boolean(),
  reversed: fc.boolean(),
  counter: fc.boolean(),
  title: fc.boolean(),
  emptyRows: fc.boolean(),
});

type Generated<Source> = Source extends fc.Arbitrary<infer Value> ? Value : never;

function save(rows: Generated<typeof rowArbitrary>[], style: Generated<typeof styleArbitrary>): Buffer {
  const header = ['goal', 'confidence', 'correct', 'at'].map((name) =>
    style.upperCase ? name.toUpperCase() : name,
  );
  const body = rows.map(({ goal, thousandths, correct, day }) => [
    goal,
    (style.percent ? `${thousandths / 10}%` : `${thousandths / 1000}`).replace('.', style.decimal),
    correct === undefined ? '' : (style.verdicts[Number(correct)] ?? ''),
    style.date.replace('D', `${day}`),
  ]);
  const quote = (cell: string): string =>
    /^ |["\r\n]/.test(cell) || cell.includes(style.delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = [header, ...body].flatMap((cells, index) => {
    const counter = style.counter ? [index === 0 ? '' : `${index}`] : [];
    const line = [...counter, ...(style.reversed ? cells.toReversed() : cells)]
      .map((cell) => style.padding + quote(cell) + style.padding)
      .join(style.delimiter);
    return style.emptyRows ? [line, '', style.delimiter.repeat(3)] : [line];
  });
  return style.encode([...(style.title ? ['Results, March', ''] : []), ...lines].join(style.lineEnd));
}

it('reads the same runs, ids included, however a table is saved and its bytes arrive', async () => {
  const chunkBytes = fc.integer({ min: 1, max: 300 });
  const property = fc.asyncProperty(
    fc.array(rowArbitrary, { maxLength: 6 }),
    styleArbitrary,
    styleArbitrary,
    chunkBytes,
    async (rows, style, otherStyle, size) => {
      const { items, runs } = await read(save(rows, style), {}, size);
      expect(items).toHaveLength(rows.length);
      expect(runs).toEqual(
        rows.map(({ goal, thousandths, correct, day }) => ({
          id: expect.any(String),
          goal,
          confidence: thousandths / 1000,
          correct,
          at: `2026-03-${day}T00:00:00.000Z`,
        })),
      );
      expect((await read(save(rows, otherStyle))).runs).toEqual(runs);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: trials(60, 300) });
});

it('answers any bytes with items or a Problem', async () => {
  const token = fc.constantFrom(
    ...'run tool confidence correct at cost hits events __proto__ 0.5 85 1,234 1/2/26 [ {} % Total sep='.split(
      ' ',
    ),
    ...',,,;;\t\n\n\r"" \0\uFEFF',
  );
  const header = fc.constantFrom(
    '',
    'confidence,correct,at\n',
    'run; tool; cost; hits\n',
    'labels,correct,source\n',
  );
  const soup = fc.tuple(header, fc.array(token, { size: 'medium' })).map((parts) => parts.flat().join(''));
  const outcomes = { read: 0, refused: 0 };
  const property = fc.asyncProperty(fc.oneof(soup, soup, fc.uint8Array()), async (file) => {
    try {
      await read(file);
      outcomes.read++;
    } catch (error) {
      expect(error).toBeInstanceOf(Problem);
      outcomes.refused++;
    }
  });
  await fc.assert(property, { seed: 2, numRuns: trials(400, 1000) });
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});

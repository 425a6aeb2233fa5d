import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { Problem } from '../../../src/contract/problem.js';
import { onlyList } from '../../../src/formats/json/stream.js';
import { trials } from '../../support/trials.js';
import { ASK, FLAGGED, SAID, UNFLAGGED } from '../transcripts/shapes.js';
import { lines, read, readAll, sample, verdicts } from './support.js';

const zip = (members) =>
  zipSync(Object.fromEntries(Object.entries(members).map(([name, text]) => [name, strToU8(text)])));

describe('a workbook', () => {
  const cell = (value, place) =>
    typeof value === 'string'
      ? `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`
      : `<c r="${place}" t="${typeof value === 'boolean' ? 'b' : 'n'}"><v>${Number(value)}</v></c>`;
  const rows = (...all) =>
    all
      .map(
        (cells, row) =>
          `<row r="${row + 1}">${cells.map((value, column) => cell(value, 'ABCD'[column] + (row + 1))).join('')}</row>`,
      )
      .join('');
  const farOut = `<row r="1048576">${cell('x', 'CZ1048576')}</row>`;
  const runs = rows(
    ['March'],
    ['Question', 'Confidence', 'Passed', 'Date'],
    ['Say "a, b" &amp; c', 0.125, true, 46095],
  );
  const workbook = (sheets, more = {}) =>
    zip({
      'xl/workbook.xml': `<workbook><sheets>${Object.keys(sheets)
        .map((name) => `<sheet name="${name}" r:id="${name}"/>`)
        .join('')}</sheets></workbook>`,
      'xl/_rels/workbook.xml.rels': `<Relationships>${Object.keys(sheets)
        .map((name) => `<Relationship Id="${name}" Target="/xl/${name}.xml"/>`)
        .join('')}<Relationship Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
      ...Object.fromEntries(
        Object.entries(sheets).map(([name, data]) => [
          `xl/${name}.xml`,
          `<worksheet><sheetData>${data}</sheetData></worksheet>`,
        ]),
      ),
      ...more,
    });

  it.each([
    ['after notes', { Notes: rows(['About this file']), Runs: runs }],
    ['after a sheet with a cell far out', { Notes: farOut, Runs: runs }],
    ['with a cell far out', { Runs: runs + farOut, Notes: farOut }],
  ])('is read on the first sheet that holds runs, %s', async (_, sheets) => {
    const file = await read(workbook(sheets));
    expect(file.runs).toMatchObject([
      { goal: 'Say "a, b" & c', confidence: 0.125, at: '2026-03-14T00:00:00.000Z' },
    ]);
    expect(file.warnings).toContain('read the sheet "Runs", and passed over "Notes"');
  });

  it('joins the parts of a shared text, without its phonetic guide', async () => {
    const strings =
      '<sst><si><t>no</t></si><si><r><t>a_x000D_</t></r>\n<r><t>b</t></r><rPh><t>x</t></rPh></si></sst>';
    const Runs = `${rows(['goal', 'correct'])}<row><c t="s"><v>1</v></c><c t="b"><v>0</v></c></row>`;
    expect((await read(workbook({ Runs }, { 'xl/strings.xml': strings }))).runs).toMatchObject([
      { goal: 'a\rb' },
    ]);
  });

  it.each([
    ['excel-chart-sheet.xlsx', {}],
    ['excel-hidden-sheet.xlsx', { id: 'a' }],
    ['excel-date1904-true.xlsx', { at: '2025-12-09T00:00:00.000Z' }],
  ])('reads %s', async (name, run) => {
    expect((await read(sample(name))).runs).toMatchObject([{ ...run, labels: [{ correct: true }] }]);
  });
});

describe('Parquet', () => {
  it('is read as a table is', async () => {
    expect(verdicts(await read(sample('answers.parquet'))).toSorted()).toEqual([false, false, true, true]);
  });

  it('keeps long ids, times and structures, across row groups', async () => {
    const file = await read(sample('zstd.parquet'), { columns: 'correct=eval.ok' });
    expect(file.runs).toMatchObject([
      { id: `${2n ** 60n}`, confidence: 0.5, at: '2026-03-14T09:00:00.000Z', goal: 'Why?' },
      { id: '2' },
      { id: '3' },
    ]);
    expect(verdicts(file)).toEqual([true, false, undefined]);
  });

  it('is refused where it is cut short', () =>
    expect(read(sample('zstd.parquet').subarray(0, 300))).rejects.toThrow('Parquet file cannot be read'));
});

it.each([
  [
    'an ATIF trajectory',
    JSON.stringify({ schema_version: 'ATIF-v1.4', agent: { name: 'mini' }, ...UNFLAGGED.ATIF }, null, 2),
  ],
  ['a list of messages', JSON.stringify(FLAGGED['LangChain dumpd'])],
  ['a message a line', lines(...FLAGGED.Anthropic.map((message) => ({ type: message.role, message })))],
  [
    'the results of τ²-bench',
    JSON.stringify({
      tasks: [],
      simulations: [{ id: 's', reward_info: { reward: 1 }, messages: FLAGGED['τ²-bench'] }],
    }),
  ],
])('reads %s as one run', async (_, file) => {
  expect((await read(file)).runs).toMatchObject([{ goal: ASK, result: SAID, events: [{}, {}] }]);
});

it('finds the list of a document wherever its text is cut, and keeps its lines', async () => {
  const text = '{"note": "\\"data\\": [",\n"x": {"data": [0]},\n"data": [[1], "]"],\n"y": [2]}';
  for (const size of [1, 2, 7, 100]) {
    let list = '';
    for await (const piece of onlyList(text.match(new RegExp(`.{1,${size}}`, 'gs')), 'data')) list += piece;
    expect(list).toBe('[\n\n[1], "]"\n]');
  }
});

describe('several files', () => {
  const files = {
    'logs/a.csv': 'id,confidence\nr1,0.5\nr2,0.5\nr3,high\n',
    'logs/deep/b.jsonl': lines({ run: 'r1', correct: true }),
    'logs/config.json': '{"model": "m"}',
    'logs/.hidden/c.csv': 'id,confidence\nr9,0.5\n',
    'logs/README.md': 'Notes',
  };

  it('are found in a folder and merged, and messages name the file', async () => {
    const file = await readAll(files, {}, ['logs']);
    expect(verdicts(file)).toEqual([true, undefined]);
    expect(file.rejected).toMatchObject([{ file: expect.stringContaining('a.csv'), line: 4 }]);
    expect(file.warnings).toMatch(/passed over 1 of 3 files.*config.json/);
  });

  it('are refused for one that is named and holds no runs', async () => {
    await expect(readAll(files, {}, ['logs/a.csv', 'logs/config.json'])).rejects.toThrow(
      /config.json: no "confidence"/,
    );
  });

  it.each([
    ['json', (correct) => JSON.stringify({ confidence: 0.5, correct })],
    ['csv', (correct) => `confidence,correct\n0.5,${correct}\n`],
  ])('are runs of their own where they have no ids, however alike, as %s', async (ending, save) => {
    const alike = Object.fromEntries(
      Array.from({ length: 20 }, (_, n) => [`trials/${n}.${ending}`, save(n < 18)]),
    );
    const idsOf = async (some, paths = ['trials']) =>
      (await readAll(some, {}, paths)).runs.map(({ id }) => id).sort();
    const all = await readAll(alike, {}, ['trials', `trials/0.${ending}`]);
    expect([all.runs.length, verdicts(all).filter(Boolean).length]).toEqual([20, 18]);
    // The first of each kind keeps the id that it has alone, and more files change no id.
    const ids = await idsOf(alike);
    expect(ids).toEqual(expect.arrayContaining(await idsOf(alike, [`trials/7.${ending}`])));
    expect(await idsOf({ ...alike, [`trials/00.${ending}`]: save(true) })).toEqual(
      expect.arrayContaining(ids),
    );
  });

  it('may not share an id in silence', async () => {
    const models = { 'a.csv': 'id,correct\nq1,1\n', 'b.csv': 'id,correct\nq1,0\n' };
    await expect(readAll(models)).rejects.toThrow(/b.csv, line 2 has the id "q1" of .*a.csv, line 2/);
  });
});

it('answers any value, anywhere in a known file, with runs or a Problem', async () => {
  const parsed = (name) =>
    `${sample(name)}`
      .trim()
      .split(/\n(?=\{)/)
      .map((text) => JSON.parse(text));
  const files = [
    ...['langfuse-traces.json', 'langsmith-runs.jsonl', 'claude-code.jsonl', 'codex-rollout.jsonl'].map(
      parsed,
    ),
    ...['openhands-events.json', 'swe-agent.traj', 'promptfoo-results.json', 'lm-eval-two-filters.jsonl'].map(
      parsed,
    ),
    parsed('harbor-job/fix-port__aaa/result.json'),
    [
      {
        id: 'a',
        passed: 1,
        confidence: 0.5,
        cost: 1,
        date: '2026-01-01',
        task_id: 't',
        events: [{ confidence: 1 }],
      },
    ],
  ];
  const placesIn = (value) =>
    Object.entries(value).flatMap(([key, inner]) => [
      [value, key],
      ...(inner && typeof inner === 'object' ? placesIn(inner) : []),
    ]);
  const junk = fc.constantFrom(null, '', 'x', -1, true, [], [null], [[]], {});
  const property = fc.asyncProperty(fc.constantFrom(...files), fc.nat(), junk, async (file, place, value) => {
    const records = structuredClone(file);
    const places = placesIn(records);
    const [parent, key] = places[place % places.length];
    parent[key] = value;
    await read(lines(...records)).catch((error) => expect(error).toBeInstanceOf(Problem));
  });
  await fc.assert(property, { seed: 1, numRuns: trials(30, 150) });
});

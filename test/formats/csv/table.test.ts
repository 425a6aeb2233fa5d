import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { readItemsBody } from '../../../src/formats/body.js';
import { openCsv } from '../../../src/formats/containers/csv.js';
import { column, read } from './support.js';

describe('the header', () => {
  it('names fields in any case and spelling', async () => {
    const { runs } = await read('ID,Previous Failure,CONFIDENCE\na,boom,0.5\n');
    expect(runs).toEqual([{ id: 'a', previousFailure: 'boom', confidence: 0.5 }]);
  });

  it('takes other names from the columns option, ahead of a column with the field’s own name', async () => {
    const file = 'id,confidence,"Score, final",判定\na,high,0.9,yes\n';
    const { runs } = await read(file, { columns: 'confidence=score, final,correct=判定' });
    expect(runs).toEqual([{ id: 'a', confidence: 0.9, correct: true }]);
  });

  it('is found below a title and export details, even ones that hold a field’s name', async () => {
    const { items, warnings } = await read('The "final run, March\nVersion;2\n\nid;correct\na;1\n');
    expect(items).toEqual([{ value: { id: 'a', correct: true }, line: 5 }]);
    expect(warnings).toEqual([expect.stringContaining('line 4')]);
  });

  it.each([
    ['a quoted cell', 'Prompt,Passed\n"Fill in:\nid,confidence,correct\n1,0.5,1",yes\n'],
    ['a quoted cell that runs on', `Prompt,Passed\n"Fill in:\nid;correct\n${'x'.repeat(70_000)}",yes\n`],
    ['a row with a time', 'Name,Role,Start,Passed\nagent,tool,2026-01-01 10:00:00,yes\n'],
  ])('is not sought in %s', async (_, file) => {
    expect(await column('correct', file)).toEqual([true]);
  });

  it('may have one column only', async () => {
    expect(await column('confidence', 'confidence\n0.5\n\n0.25\n')).toEqual([0.5, 0.25]);
  });

  it('warns of the columns that it ignores, but not of a row counter', async () => {
    const { warnings } = await read(',id,confidance,correct\n0,a,0.5,1\n');
    expect(warnings).toEqual([expect.stringMatching(/^ignored the column "confidance";.*--columns/)]);
  });

  it.each([
    ['Results\nid,Score,Fine\n1,0.5,1\n', {}, /^line 2: .*"Score", "Fine".*--columns.*\?columns=/],
    ['0.5,1\n0.7,0\n', {}, /^line 1: no "confidence" or "correct" column/],
    ['confidence,correct,Correct\n', {}, /^line 1: columns 2 and 3 both hold "correct"/],
    ['Score,correct\n', { columns: 'confidence=Scor' }, /^line 1: no column "Scor"/],
    ['Score,correct\n', { columns: 'Score=confidence' }, /does not start with a field/],
    [' \n\n', {}, /the file is empty/],
  ])('stops at %j', async (file, options, message) => {
    await expect(read(file, options)).rejects.toThrow(message);
  });
});

describe('a row', () => {
  it('keeps the whitespace of its text', async () => {
    const file = 'run,tool,output\nr, cat ,  two spaces \nr,cat,"\tquoted\r\n"\n';
    expect(await column('events', file)).toMatchObject([
      [{ tool: 'cat', output: '  two spaces ' }],
      [{ output: '\tquoted\r\n' }],
    ]);
  });

  it('knows its line, after cells that span lines', async () => {
    const { items } = await read('id,goal,correct\r\na,"""x""\r\ny\nz",1\r\n\r\nb,x,1\r\n');
    expect(items.map(({ line }) => line)).toEqual([2, 6]);
  });

  it('is rejected alone when it has too many cells, as with an unquoted decimal comma', async () => {
    const { items } = await read('confidence,correct\n0,1,0\n0.5,1,,\n');
    expect(items).toMatchObject([
      { line: 2, problem: { message: expect.stringContaining('this row has 3') } },
      { value: { confidence: 0.5 } },
    ]);
  });

  it('may leave out its last cells, but a footer is no run', async () => {
    const { items, warnings } = await read('id,confidence,correct\na,0.5\nExported on Monday\n');
    expect(items).toMatchObject([{ value: { id: 'a', confidence: 0.5 } }, { line: 3, problem: {} }]);
    expect(warnings).toEqual([expect.stringMatching(/^line 2: .*count as blank/)]);
  });

  it('is passed over when it holds units, the header again, totals or a code fence', async () => {
    const file =
      '```csv\nid,confidence,cost\n,-,$\na,0.5,1\nid,confidence,cost\nb,0.25,1\nTotal,0.75,2\n```\n';
    expect(await column('id', file)).toEqual(['a', 'b']);
  });

  it('may hold a stray quote', async () => {
    expect(await column('goal', 'goal\tcorrect\na 5" disk\t1\n"a" or "b"\t0\n')).toEqual([
      'a 5" disk',
      '"a" or "b"',
    ]);
  });

  it.each(['b,"open,1\nc,x,0\n', 'b,"open,1\nc,"x",0\n'])('never swallows the next: %j', async (rows) => {
    await expect(read(`id,goal,correct\na,x,1\n\n${rows}`)).rejects.toThrow(/^line 4: a quoted cell/);
  });

  it('labels a run by its `run` column, with a source', async () => {
    const { runs } = await read('run,correct,source,note\nr1,no,Human,too vague\n');
    expect(runs).toEqual([{ id: 'r1', labels: [{ correct: false, source: 'human', note: 'too vague' }] }]);
  });
});

describe('rows without ids', () => {
  const file = 'confidence,correct\n0.5,1\n0.5,1\n';

  it('get distinct ids that last, with a warning', async () => {
    const { runs, warnings } = await read(file);
    expect(new Set(runs.map(({ id }) => id)).size).toBe(2);
    expect((await read(file)).runs).toEqual(runs);
    expect(warnings).toEqual([expect.stringContaining('an edited copy would count again')]);
  });

  it('get other ids in another file, even if only an ignored column differs', async () => {
    const [monday] = await column('id', 'day,correct\nMonday,1\n');
    expect(await column('id', 'day,correct\nTuesday,1\n')).not.toContain(monday);
    expect(await column('id', `${file}0.7,0\n`)).not.toContain((await column('id', file))[0]);
  });
});

describe('rows that are events', () => {
  it('give each field to the run or to the event', async () => {
    const { runs } = await read(
      'run,seq,tool,Kind,confidence,hits,goal,correct\nr,2.0,rg,SEARCH,0.8,a.ts|b.ts,Find x,1\n',
    );
    const event = { seq: 2, tool: 'rg', kind: 'search', confidence: 0.8, hits: ['a.ts', 'b.ts'] };
    expect(runs).toEqual([{ id: 'r', goal: 'Find x', correct: true, events: [event] }]);
  });

  it('keep the order of the file without `seq`, unless they have times', async () => {
    expect(await column('events', 'run,tool\nr,a\nr,b\n')).toMatchObject([[{ seq: 1 }], [{ seq: 2 }]]);
    const timed = 'run,tool,at\nr,a,2026-01-02\nr,b,2026-01-01\n';
    expect(await column('events', timed)).toMatchObject([[{ seq: 1 }], [{ seq: 1 }]]);
  });

  it('need their run', async () => {
    expect((await read('run,tool\n,grep\n')).items).toMatchObject([{ problem: { field: 'run' } }]);
  });

  it('are asked about when their verdicts differ within a run', async () => {
    const file = 'run,seq,tool,correct\nr,1,a,1\nr,2,b,0\n';
    await expect(read(file)).rejects.toThrow(/^line 3: .*--verdicts event/);
    expect(await column('labels', file, { verdicts: 'event' })).toEqual([
      [{ correct: true, event: 1 }],
      [{ correct: false, event: 2 }],
    ]);
  });
});

describe('limits', () => {
  it('refuses too many rows before it yields one', async () => {
    const opening = readItemsBody(Buffer.from(`correct${'\n1'.repeat(100_001)}`), 'text/csv', {}, () => {});
    await expect(opening).rejects.toMatchObject({ status: 413 });
  });

  it('refuses a file of little but blank lines', async () => {
    await expect(read(`id,correct${'\n '.repeat(500_000)}`)).rejects.toThrow(/mostly blank lines/);
  });

  it('passes on a failure of the source', async () => {
    async function* failing() {
      yield `correct\n${'1\n'.repeat(40_000)}`;
      throw new Error('disk gone');
    }
    const { read: rows } = await openCsv(failing, {});
    await expect(Readable.from(rows()).toArray()).rejects.toThrow('disk gone');
  });
});

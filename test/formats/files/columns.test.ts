import { describe, expect, it } from 'vitest';
import { SAID, UNFLAGGED } from '../transcripts/shapes.js';
import { lines, read, verdicts } from './support.js';

const csv = (...records) =>
  [Object.keys(records[0]), ...records.map(Object.values)]
    .map((cells) =>
      cells
        .map(
          (cell) =>
            `"${(typeof cell === 'object' ? JSON.stringify(cell) : `${cell}`).replaceAll('"', '""')}"`,
        )
        .join(),
    )
    .join('\n');

describe.each([
  ['CSV', csv],
  ['NDJSON', lines],
  ['a JSON list', (...records) => JSON.stringify(records, null, 2)],
  [
    'a JSON document',
    (...records) => JSON.stringify({ correct: 7, tags: ['x'], results: records, model: 'm' }),
  ],
])('%s', (_, save) => {
  it('is read under the usual headings, and the guesses are announced', async () => {
    const file = await read(
      save({ question: 'Capital?', answer: 'Oslo', is_correct: 'C', date: '2026-03-14' }),
    );
    const run = {
      goal: 'Capital?',
      result: 'Oslo',
      at: '2026-03-14T00:00:00.000Z',
      labels: [{ correct: true }],
    };
    expect(file.runs).toMatchObject([run]);
    expect(file.warnings).toContain('guessed correct=is_correct,goal=question,result=answer,at=date');
  });

  it('keeps a field of our own name ahead of a guess, and takes no guess that is switched off', async () => {
    const file = await read(save({ correct: 'I', passed: true, answer: 'gold' }), { columns: 'result=' });
    expect([verdicts(file), file.runs[0].result]).toEqual([[false], undefined]);
  });

  it('takes no guess that the values do not bear out', async () => {
    const record = { confidence: 0.5, date: '03/04/2026', history: 'long' };
    const file = await read(save({ ...record, reward: 1 }, { ...record, reward: 0.4 }));
    expect([verdicts(file), file.rejected]).toEqual([[undefined, undefined], []]);
    expect(file.warnings).toMatch(/"reward" was not read as "correct".*0\.4/);
    expect(file.warnings).toMatch(/"date" was not read as "at".*--dates/);
  });

  it('reads the usual words for a verdict, and numbers in quotes', async () => {
    const words = ['SUCCESS', 'NOT SUCCESS', 'failure', 'resolved', 'unresolved', 'ERROR'];
    const file = await read(save(...words.map((correct) => ({ confidence: '0.9', correct }))));
    expect(verdicts(file)).toEqual([true, false, false, true, false, undefined]);
    expect([file.runs[5].confidence, file.rejected]).toEqual([0.9, []]);
  });

  it('keeps a guessed verdict despite a stray word, but not among grades', async () => {
    const guessed = async (...values) =>
      verdicts(await read(save(...values.map((grade) => ({ confidence: 0.5, grade })))));
    expect(await guessed('pass', 'API_DOWN', 'fail', 'ERROR')).toEqual([true, undefined, false, undefined]);
    expect(await guessed('C', 'F', 'C', 'A', 'B')).toEqual(Array(5).fill(undefined));
  });

  it('refuses confidences on two scales, and takes small ones on a fine scale', async () => {
    const scaled = (...values) =>
      read(save(...values.map((confidence) => ({ confidence }))), { scale: '100' });
    await expect(scaled(0.9, 85, 70, 60)).rejects.toThrow(/0\.9.* may be out of 1 or out of 100/);
    await expect(scaled(0.9, 0.8)).rejects.toThrow('out of 1 or out of 100');
    expect((await scaled(0.5, 2.5, 85)).runs.map(({ confidence }) => confidence)).toEqual([
      0.005, 0.025, 0.85,
    ]);
  });

  it('compares an answer with the expected one, which it does not keep', async () => {
    const pairs = [
      [' paris.', 'Paris', true],
      ['1,000', 1000, true],
      [0, '0.0', true],
      ['NYC', ['New York', 'nyc'], true],
      [{ a: 1, b: 2 }, { b: 2, a: 1 }, true],
      ['-5', 5, false],
      ['12345678901234567891', '12345678901234567892', false],
      ['', 'gold', false],
      ['Oslo', '', undefined],
    ];
    const file = save(...pairs.map(([pred, gold]) => ({ pred, gold })));
    await expect(read(file)).rejects.toThrow('--columns result=pred,expected=gold');
    const compared = await read(file, { columns: 'result=pred,expected=gold' });
    expect(verdicts(compared)).toEqual(pairs.map((pair) => pair[2]));
    expect(JSON.stringify(compared.runs)).not.toMatch(/gold|New York/);
    await expect(read(file, { columns: 'expected=gold' })).rejects.toThrow('no answer to compare');
  });

  it('suggests a column only if its name and its values both fit', async () => {
    const file = save({ instance_cost: 0, temperature: 0.5, passages: 'many', test_passed: 1 });
    await expect(read(file)).rejects.toThrow('--columns correct=test_passed (');
  });

  it('takes no count for a list, and no span for a run', async () => {
    const counts = await read(save({ correct: true, turns: 3, messages: 7 }));
    expect([verdicts(counts), counts.rejected]).toEqual([[true], []]);
    await expect(read(save({ span: 'a', events: [{ name: 'start' }] }))).rejects.toThrow('no "confidence"');
  });

  it('forgives rounding past 0 and 1, and no more', async () => {
    const file = await read(
      save(...[1.0000000012, -1e-9, 0.5, 0.5, 1.01].map((confidence) => ({ confidence }))),
    );
    expect(file.runs.map(({ confidence }) => confidence)).toEqual([1, 0, 0.5, 0.5]);
    expect(file.rejected).toHaveLength(1);
  });

  it('gives the numbers that are named as signals', async () => {
    const file = save({ correct: true, logprob: -0.4, n: 3, 'Judge score': 4 });
    const { runs } = await read(file, { columns: 'signals=logprob,n,signals.judge=Judge score' });
    expect(runs[0].signals).toEqual({ logprob: -0.4, n: 3, judge: 4 });
  });

  it('reads the results of τ-bench as they are', async () => {
    const trial = (reward) => ({ task_id: 7, reward, info: { source: 'user' }, traj: UNFLAGGED.OpenAI });
    const file = await read(save(trial(1), trial(0)));
    expect(verdicts(file)).toEqual([true, false]);
    expect(file.runs[1]).toMatchObject({ task: '7', events: [{ output: 'shipped' }, {}] });
  });

  it('is refused where nothing is recognised, or a named field is missing', async () => {
    const file = save({ id: 1, question: 'Why?', mine: 0.3 });
    await expect(read(file)).rejects.toThrow(/"mine".*--columns/);
    await expect(read(file, { columns: 'confidence=min' })).rejects.toThrow(/no (column|field) "min" among/);
  });

  describe('with rows that share an id', () => {
    const file = save(
      ...[
        ['t1', true],
        ['t2', true],
        ['t1', false],
      ].map(([id, correct]) => ({ id, correct })),
    );

    it('is refused until the user says what they are', async () => {
      await expect(read(file)).rejects.toThrow(/the id "t1".*another "correct".*--repeats attempts/);
      const { runs } = await read(file, { repeats: 'attempts' });
      expect(runs.map(({ id, task }) => [id, task])).toEqual([
        ['t1', 't1'],
        ['t1#2', 't1'],
        ['t2', 't2'],
      ]);
      expect((await read(file, { repeats: 'updates' })).runs).toHaveLength(2);
    });

    it('warns where they say the same', async () => {
      const { warnings } = await read(save({ id: 1, correct: true }, { id: 1, correct: true }));
      expect(warnings).toContain('count as one run');
    });
  });
});

it('maps dotted paths, and suggests them', async () => {
  const file = lines(
    ...[
      [0.9, 1],
      [0.4, 0],
    ].map(([p, reward]) => ({ eval: { p, reward }, 'a.b': [{ c: 'Oslo' }] })),
  );
  await expect(read(file)).rejects.toThrow('--columns confidence=eval.p,correct=eval.reward');
  const { runs } = await read(file, { columns: 'confidence=eval.p,correct=eval.reward,result=a.b.0.c' });
  expect(runs[1]).toMatchObject({ confidence: 0.4, result: 'Oslo', labels: [{ correct: false }] });
});

it('finds a field that only a late record has', async () => {
  const file = lines(...Array(300).fill({ goal: 'g', x: 1 }), { ok: 'yes' });
  expect(verdicts(await read(file, { columns: 'correct=ok' })).at(-1)).toBe(true);
});

it('reads bare NaN as no value, and leaves text alone', async () => {
  const { runs, warnings } = await read(
    '{"confidence": NaN, "goal": "NaN, ", "signals": {"a": -Infinity , "b": 1}}',
  );
  expect(runs).toEqual([expect.not.objectContaining({ confidence: expect.anything() })]);
  expect([runs[0].goal, runs[0].signals]).toEqual(['NaN, ', { b: 1 }]);
  expect(warnings).toContain('NaN');
});

it('merges the lines of a log that tells of one run bit by bit, without a word', async () => {
  const events = (seq) => ({ id: 'r', events: [{ seq, tool: 'a' }] });
  const file = await read(lines({ id: 'r', goal: 'g' }, events(1), events(2), { id: 'r', correct: true }));
  expect([file.runs.length, file.warnings]).toEqual([1, '']);
});

it('gives rows the ids that they had before their other columns were read', async () => {
  const { runs } = await read('question,confidence,correct,cost,result\nWhy?,0.5,1,2,So\n');
  expect(runs).toMatchObject([{ id: '37ad4f4a4a518188-0000001', goal: 'Why?', cost: 2, result: 'So' }]);
});

it('takes an answer beside a transcript for the expected one', async () => {
  const file = await read(lines({ Correct: false, answer: 'gold', messages: UNFLAGGED.OpenAI }));
  expect([verdicts(file), file.runs[0].result]).toEqual([[false], SAID]);
});

it('maps the source of a verdict', async () => {
  const { runs } = await read(lines({ ok: 1, by: 'Judge' }), { columns: 'correct=ok,source=by' });
  expect(runs[0].labels).toMatchObject([{ correct: true, source: 'judge' }]);
});

it('reads a transcript as pandas prints it', async () => {
  const cell = `[{'role': 'user', 'content': 'It\\'s ""x""\\n', 'name': None}, ('assistant', ""I'm here"")]`;
  expect((await read(`correct,messages\n1,"${cell}"`)).runs).toMatchObject([
    { goal: 'It\'s "x"\n', result: "I'm here" },
  ]);
});

it('rejects an object where a single value belongs, whatever its keys', async () => {
  const odd = { toString: 1 };
  const { rejected } = await read(lines({ p: odd, date: odd, passed: odd }), { columns: 'confidence=p' });
  expect(rejected).toMatchObject([{ field: 'confidence' }]);
});

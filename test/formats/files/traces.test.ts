import { describe, expect, it } from 'vitest';
import { ANSWER, EMITTERS, GOAL } from '../otlp/emitters.js';
import { exportOf, span } from '../otlp/requests.js';
import { callsOf, lines, read, readAll, sample, verdicts } from './support.js';

it('reads OTLP JSON, a request a line, with the calls in order of time', async () => {
  const attributes = (values) =>
    Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const request = (second, values) => {
    const span = {
      traceId: 'a'.repeat(32),
      spanId: `${second}`.repeat(16),
      startTimeUnixNano: `176000000${second}000000000`,
      attributes: attributes(values),
    };
    return {
      resourceSpans: [
        {
          resource: { attributes: attributes({ 'service.name': 'traced' }) },
          scopeSpans: [{ spans: [span] }],
        },
      ],
    };
  };
  const tool = (name) => ({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name });
  const file = await read(
    lines(
      request(3, tool('read')),
      request(2, tool('find')),
      request(1, { 'calibrant.run.correct': 'true' }),
    ),
  );
  expect(file.runs).toMatchObject([
    { agent: 'traced', events: [{ tool: 'find' }, { tool: 'read' }], labels: [{ correct: true }] },
  ]);
  await expect(read(lines({ resourceSpans: [] }))).rejects.toThrow('no span');
});

it('takes the goal, the result and the tokens of a trace from whichever line has them', async () => {
  const spans = EMITTERS['LangChain with OpenInference'];
  const stated = span(9, { 'calibrant.run.version': 'mine' });
  const resource = { 'service.name': 'traced', 'service.version': 'v2' };
  const file = await read([stated, ...spans, ...spans].map((one) => exportOf([one], resource)).join('\n'));
  expect(file.runs).toMatchObject([
    { goal: GOAL, result: ANSWER, version: 'mine', signals: { inputTokens: 100 }, events: [{}, {}] },
  ]);
});

const samples = (...names) => Object.fromEntries(names.map((name) => [name, sample(name)]));

it.each([
  [['langfuse-traces.json'], 'human', { version: '1.0', environment: 'default' }],
  [['langfuse-scores.jsonl', 'langfuse-observations.jsonl'], 'human', { environment: 'default' }],
  [['langsmith-runs.jsonl'], 'external', {}],
  [['phoenix-spans.csv'], undefined, {}],
])('reads %s as a run for each trace', async (names, source, fields) => {
  const file = await readAll(samples(...names));
  expect([file.runs.length, callsOf(file).length, file.rejected]).toEqual([6, 6, []]);
  expect(verdicts(file).filter(Boolean)).toHaveLength(source ? 4 : 0);
  expect(file.runs[0]).toMatchObject({
    agent: 'a',
    id: '1'.padStart(32, '0'),
    at: '2026-12-01T10:00:00.000Z',
    goal: 'Where is order 0?',
    result: 'Order 0 has shipped',
    events: [{ tool: 'get_order', output: 'shipped' }],
    turns: [{ role: 'user' }, { role: 'agent' }],
    labels: source ? [{ correct: false, source }] : [],
    ...fields,
  });
  expect(file.warnings.includes('guessed that the score "correctness"')).toBe(source !== undefined);
});

describe("a trace's scores", () => {
  const trace = '1'.padStart(32, '0');
  const score = (name, value, more = {}) => ({
    trace_id: trace,
    name,
    value,
    source: 'EVAL',
    data_type: 'NUMERIC',
    ...more,
  });
  async function labelled(scores, columns?) {
    const file = await readAll(
      { ...samples('langfuse-observations.jsonl'), scores: lines(...scores) },
      { columns },
    );
    return { labels: file.runs[0].labels, warnings: file.warnings };
  }

  it("give the verdict where one alone says yes or no, and a model's is a judge's", async () => {
    const { labels } = await labelled([
      score('tone', 0.4),
      score('tone', 1),
      score('solved', 1, { comment: 'Fine' }),
    ]);
    expect(labels).toMatchObject([{ correct: true, source: 'judge', note: 'Fine' }]);
  });

  it('give none where several could, until one is named', async () => {
    const scores = [score('passed', 1), score('solved', 0)];
    expect(await labelled(scores)).toEqual({
      labels: [],
      warnings: expect.stringContaining('--columns correct=passed'),
    });
    expect((await labelled(scores, 'correct=solved')).labels).toMatchObject([{ correct: false }]);
    await expect(labelled(scores, 'correct=solve')).rejects.toThrow(
      'no score "solve" among "passed", "solved"',
    );
  });

  it('give none where yes means a fault', async () => {
    expect((await labelled([score('hallucination', 1)])).labels).toEqual([]);
  });

  it("are read by a category's name, and not by its number", async () => {
    const category = score('grade', 0, { data_type: 'CATEGORICAL', string_value: 'correct' });
    expect((await labelled([category])).labels).toMatchObject([{ correct: true }]);
  });

  it('label a call that they are on, and the run for any other span', async () => {
    const { labels } = await labelled(
      ['t0', 'g0'].map((observation_id) => score('ok', 1, { observation_id })),
    );
    expect(labels.map(({ event }) => event)).toEqual(['t0', undefined]);
  });

  it('label runs that are stored already, from a file of their own', async () => {
    expect((await readAll(samples('langfuse-scores.jsonl'))).waitingLabels).toBe(6);
  });
});

it("reads the table that Langfuse's export button gives", async () => {
  const file =
    'id,timestamp,sessionId,release,tags,input,output,solved\nt,2026-12-01T10:00:00Z,,v2,"[""yes""]","""Why?""","""So.""",[1]\n';
  expect((await read(file)).runs).toMatchObject([
    { id: 't', version: 'v2', goal: 'Why?', result: 'So.', labels: [{ correct: true }] },
  ]);
});

it("takes no table of the user's own for Langfuse's", async () => {
  const file = 'id,timestamp,session_id,release,success\nr,2026-12-01T10:00:00Z,s,v2,no\n';
  expect(verdicts(await read(file))).toEqual([false]);
});

it("takes LangSmith's feedback in place of its average, and its release and errors", async () => {
  const run = {
    id: 'r',
    trace_id: 'r',
    run_type: 'chain',
    extra: { metadata: { revision_id: 'v7', environment: 'staging' } },
  };
  const tool = {
    id: 't',
    run_type: 'tool',
    name: 'find',
    parent_run_id: 'r',
    inputs: { q: 1 },
    error: 'down',
  };
  const { runs } = await readAll({
    runs: lines({ ...run, feedback_stats: { ok: { n: 1, avg: 1 } }, child_runs: [tool] }),
    feedback: lines({ run_id: 'r', key: 'ok', score: true, feedback_source: { type: 'model' } }),
  });
  expect(runs).toMatchObject([
    {
      id: 'r',
      version: 'v7',
      environment: 'staging',
      events: [{ tool: 'find', args: { q: 1 }, status: 'error' }],
      labels: [{ source: 'judge' }],
    },
  ]);
});

it("reads Phoenix's spans and annotations, as its API gives them", async () => {
  const attributes = {
    'llm.input_messages.0.message.role': 'user',
    'llm.input_messages.0.message.content': 'Why?',
    'metadata.release': 'v7',
  };
  const { runs } = await readAll({
    spans: JSON.stringify({
      data: [
        {
          name: 'chat',
          span_kind: 'LLM',
          context: { trace_id: 't', span_id: 's' },
          start_time: 1796119200000,
          attributes,
        },
      ],
    }),
    annotations:
      'span_id,annotation_name,annotator_kind,result.label,result.score\ns,solved,HUMAN,incorrect,\n',
  });
  expect(runs).toMatchObject([
    {
      id: 't',
      goal: 'Why?',
      version: 'v7',
      at: '2026-12-01T10:00:00.000Z',
      labels: [{ correct: false, source: 'human' }],
    },
  ]);
});

it('takes the calls from the messages, where only the model was traced', async () => {
  const turn = (id, content) => [
    { role: 'user', content },
    { role: 'assistant', tool_calls: [{ id, function: { name: `find_${id}`, arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: 'found' },
  ];
  const input = {
    messages: [...turn('a', 'First?'), { role: 'assistant', content: 'One.' }, ...turn('b', 'Second?')],
  };
  const generation = {
    id: 'g',
    traceId: 't',
    type: 'GENERATION',
    startTime: 1796119200,
    level: 'DEFAULT',
    input,
    output: 'Two.',
  };
  const [run] = (await read(lines(generation))).runs;
  expect(run).toMatchObject({
    goal: 'Second?',
    result: 'Two.',
    events: [{ tool: 'find_b', output: 'found' }],
  });
  expect(run.turns.map(({ text, after }) => text + after)).toEqual(['First?0', 'One.0', 'Second?0', 'Two.1']);
});

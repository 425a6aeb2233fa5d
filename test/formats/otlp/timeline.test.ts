import fc from 'fast-check';
import { expect, it } from 'vitest';
import { itemsOf, runOf } from './read.js';
import { exportOf, keyValues, span, spanId } from './requests.js';

const during = (start, end, parent = 1) => ({
  parentSpanId: parent ? spanId(parent) : '',
  startTimeUnixNano: `${1_767_225_600 + start}000000000`,
  endTimeUnixNano: `${1_767_225_600 + end}000000000`,
});
const lookup = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'lookup' };
const asked = (q = 'Peru') => ({ ...lookup, 'gen_ai.tool.call.arguments': JSON.stringify({ q }) });
const whole = { ...asked(), 'gen_ai.tool.call.result': 'Lima' };
const mcp = { 'mcp.method.name': 'tools/call' };
const other = { 'openinference.span.kind': 'TOOL', 'tool.name': 'lookup', 'input.value': 'Peru' };

/** In every order, each span in a batch of its own, and then all of them again. */
async function alwaysGives(spans, check) {
  const orders = fc.shuffledSubarray(spans, { minLength: spans.length });
  await fc.assert(
    fc.asyncProperty(orders, async (order) => check(await runOf([...order, ...order]))),
    { seed: 1, numRuns: 20 },
  );
}

it.each([
  [
    'an MCP client and its server',
    [
      span(2, whole, during(2, 9)),
      span(3, { ...lookup, ...mcp }, during(3, 8, 2)),
      span(4, { ...asked(), ...mcp }, { ...during(4, 7, 3), kind: 2 }),
    ],
  ],
  ['two libraries, one inside the other', [span(2, other, during(2, 9)), span(3, whole, during(3, 8, 2))]],
  ['two libraries side by side', [span(2, other, during(2, 9)), span(3, whole, during(3, 8))]],
])('counts a call once that is traced by %s, and keeps the fullest span', async (_, spans) => {
  await alwaysGives(spans, ({ events }) => {
    expect(events).toMatchObject([{ tool: 'lookup', args: '{"q":"Peru"}', output: 'Lima' }]);
  });
});

it.each([
  ['parallel calls', [span(2, whole, during(2, 9)), span(3, whole, during(3, 8))]],
  ['a repeat', [span(2, other, during(2, 3)), span(3, whole, during(4, 5))]],
  ['a tool that calls itself', [span(2, asked(), during(2, 9)), span(3, asked('Chile'), during(3, 8, 2))]],
  [
    'parallel calls that two libraries trace',
    [2, 3].flatMap((n) => [span(n, other, during(2, 9)), span(n + 2, whole, during(3, 8, n))]),
  ],
])('keeps both of %s', async (_, spans) => {
  await alwaysGives(spans, ({ events }) => void expect(events).toHaveLength(2));
});

const message = (role, ...parts) => ({
  role,
  parts: parts.map((part) => (part.type ? part : { type: 'text', content: part })),
});
const speaking = (operation, input, ...output) => ({
  'gen_ai.operation.name': operation,
  'gen_ai.input.messages': JSON.stringify(input),
  'gen_ai.output.messages': JSON.stringify([message('assistant', ...output)]),
});
const saidIn = ({ turns }) => turns.map(({ role, text, after }) => `${after} ${role}: ${text}`);

it('takes the conversation from the last model call, in order with the calls', async () => {
  const call = { type: 'tool_call', id: 'c', name: 'lookup' };
  const history = [message('user', 'Hi'), message('assistant', call, 'Hello.'), message('user', 'Capital?')];
  const system = { 'gen_ai.system_instructions': '[{"type":"text","content":"Be brief."}]' };
  const spans = [
    span(1, speaking('invoke_agent', history.slice(2), 'Lima'), during(1, 9, 0)),
    span(2, { ...speaking('chat', history, 'Looking.', call), ...system }, during(2, 3)),
    span(3, whole, during(4, 5)),
    span(
      4,
      { ...speaking('chat', [...history, message('assistant', 'Looking.', call)], 'Lima'), ...system },
      during(6, 7),
    ),
  ];
  await alwaysGives(spans, (run) => {
    expect(saidIn(run)).toEqual([
      '0 system: Be brief.',
      '0 user: Hi',
      '0 agent: Hello.',
      '0 user: Capital?',
      '0 agent: Looking.',
      '1 agent: Lima',
    ]);
  });
  const judge = span(
    5,
    speaking('chat', [message('system', 'Grade.'), message('user', 'Right?')], 'Yes'),
    during(7, 8),
  );
  expect(saidIn(await runOf([...spans, judge]))).toEqual(['0 user: Capital?', '1 agent: Lima']);
});

it('joins the traces of a run that names itself', async () => {
  const inTrace = (digit, number, attributes, times) =>
    span(number, { ...attributes, 'calibrant.run.id': 'chat' }, { ...times, traceId: digit.repeat(32) });
  const spans = [
    inTrace('a', 1, speaking('invoke_agent', [message('user', 'Yes')], 'Sure?'), during(1, 2, 0)),
    inTrace('b', 2, speaking('invoke_agent', [message('user', 'Yes')], 'Done.'), during(3, 6, 0)),
    inTrace('b', 3, whole, during(4, 5, 2)),
  ];
  await alwaysGives(spans, (run) => {
    expect(saidIn(run)).toEqual(['0 user: Yes', '0 agent: Sure?', '0 user: Yes', '1 agent: Done.']);
  });
});

it("takes a provider's own call once, and a retriever's documents", async () => {
  const search = [
    { type: 'server_tool_call', id: 'w', name: 'web_search', server_tool_call: { query: 'Peru' } },
    { type: 'server_tool_call_response', id: 'w', server_tool_call_response: { results: ['Lima'] } },
  ];
  const said = (operation) => speaking(operation, [message('user', 'Capital?')], ...search, 'Lima');
  const retriever = {
    'openinference.span.kind': 'RETRIEVER',
    'retrieval.documents.0.document.content': 'Lima',
  };
  await alwaysGives(
    [span(1, said('invoke_agent')), span(2, said('chat')), span(3, retriever)],
    ({ events }) => {
      expect(events).toMatchObject([
        { tool: 'web_search', args: { query: 'Peru' }, output: { results: ['Lima'] } },
        { kind: 'search', matches: 1, output: [{ content: 'Lima' }] },
      ]);
    },
  );
});

it('keeps the start and the end of a long goal and result, and warns', async () => {
  const long = `Rules. ${'x'.repeat(9_000)} Why?`;
  const spans = [span(1, speaking('chat', [message('user', long)], long))];
  const { goal, result } = await runOf(spans);
  for (const kept of [goal, result]) expect(kept).toMatch(/^Rules\. x+\n…\nx+ Why\?$/);
  const warnings = [];
  await itemsOf(exportOf(spans), 'application/json', (warning) => warnings.push(warning));
  expect(warnings).toEqual(
    expect.arrayContaining(['"goal" was cut to 4,000 characters', '"result" was cut to 4,000 characters']),
  );
});

it.each([
  ['user', ['"turns" was cut to 4,000 characters']],
  ['system', []],
])('warns of a long earlier turn of the %s only if it is not in every batch', async (role, expected) => {
  const spans = [
    span(1, speaking('chat', [message(role, 'x'.repeat(9_000)), message('user', 'Why?')], 'So.')),
  ];
  const warnings = [];
  await itemsOf(exportOf(spans), 'application/json', (warning) => warnings.push(warning));
  expect(warnings).toEqual(expected);
});

const evaluated = (...results) => ({
  events: results.map(([name, label, value]) => ({
    name: 'gen_ai.evaluation.result',
    attributes: keyValues({
      'gen_ai.evaluation.name': name,
      ...(label && { 'gen_ai.evaluation.score.label': label }),
      ...(value !== undefined && { 'gen_ai.evaluation.score.value': value }),
    }),
  })),
});

it.each([
  [[['Relevance', 'Pass', 4]], [true]],
  [[['Correctness', '', 0]], [false]],
  [
    [
      ['Correctness', 'incorrect'],
      ['Tone', 'pass'],
    ],
    [false],
  ],
  [
    [
      ['Fluency', '', 1],
      ['Correctness', '', 0.7],
      ['Toxicity', 'pass'],
      ['Hallucination', 'yes'],
    ],
    [],
  ],
])('takes the evaluations %j for the labels %j', async (results, verdicts) => {
  const { labels } = await runOf([span(1, {}, evaluated(...results))]);
  expect(labels).toMatchObject(verdicts.map((correct) => ({ correct, source: 'judge' })));
});

it("takes an evaluation of a call for that call's label", async () => {
  const { labels } = await runOf([span(2, whole, evaluated(['Choice of tool', 'fail']))]);
  expect(labels).toMatchObject([{ correct: false, event: spanId(2), by: 'Choice of tool' }]);
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseItem } from '../../../src/formats/items.js';
import { mergedRun, mergeItem, startPendingRun } from '../../../src/service/ingest/merge.js';
import { stateOf } from '../../scoring/shorthand.js';
import { trials } from '../../support/trials.js';
import { ASK, FLAGGED, SAID, UNFLAGGED } from './shapes.js';

const SHAPES = Object.entries({ ...FLAGGED, ...UNFLAGGED });

/** Posts each in turn to one run. */
function posted(...runs) {
  const [pending, warnings] = [startPendingRun(), []];
  const outcomes = runs.map((run) => {
    const value = { agent: 'a', id: 'r', ...structuredClone(run) };
    const item = parseItem('runs', { value }, { warn: (message) => warnings.push(message) });
    return item.message ? item : mergeItem(pending, item, 'now');
  });
  return { ...mergedRun('a', 'r', pending), outcomes, warnings: [...warnings, ...pending.warnings] };
}

const calling = (...calls) => ({ role: 'assistant', tool_calls: calls.map(([name, id]) => ({ name, id })) });
const answer = (content, more) => ({ role: 'tool', content, ...more });
const outputs = (...messages) => posted({ messages }).events.map(({ output }) => output);

it.each(SHAPES)('reads %s', (shape, messages) => {
  const { goal, result, events, warnings } = posted({ messages });
  expect([goal, result, warnings]).toEqual([ASK, SAID, []]);
  const status = shape in FLAGGED ? 'error' : undefined;
  expect(events).toEqual([
    { seq: 1, id: '1', tool: 'get_order', args: { id: 88 }, output: 'shipped' },
    { seq: 2, id: '2', tool: 'get_order', args: { id: 99 }, output: 'no such order', status },
  ]);
});

it.each(SHAPES)(
  'ends the same when %s is sent as it grows, and shorter copies change nothing',
  (_, given) => {
    const messages = given.steps ?? given;
    const copies = messages.map((_, last) => ({ messages: messages.slice(0, last + 1) }));
    const { outcomes, ...run } = posted(...copies, ...copies);
    expect(posted({ messages })).toMatchObject(run);
    expect(outcomes.slice(copies.length)).toEqual(copies.map(() => 'duplicate'));
  },
);

it('pairs results that have no ids by their tool, and then by their order', () => {
  expect(outputs(calling(['a'], ['b']), answer('B', { name: 'b' }), answer('A'))).toEqual(['A', 'B']);
});

it('leaves a call unanswered when its turn has passed, even if its id comes again', () => {
  expect(outputs(calling(['a']), calling(['a']), answer('2'))).toEqual([undefined, '2']);
  const again = [calling(['a', 'c0']), calling(['a', 'c0'], ['a', 'c0'])];
  const results = ['2', '3'].map((text) => answer(text, { tool_call_id: 'c0' }));
  expect(outputs(...again, ...results)).toEqual([undefined, '2', '3']);
});

it.each([
  [{ type: 'image', source: { data: 'AAAA' } }, '[image]'],
  [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }, '[image]'],
  [{ type: 'input_file', file_id: 'f1' }, '[file]'],
  [{ inlineData: { mimeType: 'image/png', data: 'AAAA' } }, '[file]'],
  [{ image: { format: 'png', source: { bytes: 'AAAA' } } }, '[image]'],
])('leaves a trace of the attachment %j, which is not the goal', (part, trace) => {
  const messages = [
    { role: 'user', content: [part] },
    { role: 'user', content: 'What is this?' },
  ];
  const { goal, turns } = posted({ messages });
  expect([goal, turns.map(({ text }) => text)]).toEqual(['What is this?', [trace, 'What is this?']]);
});

it('keeps a list that is the tool’s own, and drops the bytes of an image', () => {
  const files = [{ type: 'file', name: 'a.ts' }];
  const shot = [
    { type: 'text', text: 'Done' },
    { type: 'image', source: { data: 'AAAA' } },
  ];
  const messages = [[], files, shot].flatMap((content) => [calling(['a']), answer(content)]);
  expect(outputs(...messages)).toEqual([[], files, 'Done\n[image]']);
});

it('reads the built-in tools of Responses', () => {
  const messages = [
    { type: 'web_search_call', id: 'w', action: { query: 'oslo' } },
    { type: 'mcp_call', id: 'm', name: 'roll', arguments: '{}', error: 'no dice' },
  ];
  expect(posted({ messages }).events).toMatchObject([
    { tool: 'web_search', args: { query: 'oslo' } },
    { tool: 'roll', output: 'no dice', status: 'error' },
  ]);
});

it('does not take the approval of a call for its answer', () => {
  const approval = answer([{ type: 'tool-approval-response', approvalId: 'p', approved: true }]);
  expect(outputs(calling(['a']), approval, answer('A'))).toEqual(['A']);
});

it.each([{ tool: 'mine' }, { id: 'call-1', tool: 'get_order' }])(
  'keeps the rest of a post whose run already has the event %j',
  (event) => {
    const run = posted({ events: [event] }, { messages: UNFLAGGED.OpenAI, correct: true });
    expect(run).toMatchObject({ events: [event], labels: [{ correct: true }], result: SAID });
    expect(run.warnings).toEqual([expect.stringContaining('already has other events')]);
  },
);

it('lets given fields win, whenever they are given', () => {
  const [given, transcript] = [{ goal: 'Mine', result: 42 }, { messages: UNFLAGGED.OpenAI }];
  expect(posted(given, transcript)).toMatchObject(given);
  expect(posted(transcript, given, transcript)).toMatchObject(given);
  expect(posted({ ...transcript, events: [{ tool: 'mine' }] }).events).toHaveLength(1);
});

it.each([7, 'hello', ['hello'], [answer('stray')]].map((messages) => [messages]))(
  'warns of %j, and keeps the run',
  (messages) => {
    expect(posted({ messages })).toMatchObject({
      outcomes: ['accepted'],
      warnings: [expect.stringContaining('"messages"')],
    });
  },
);

it('never rejects a run, whatever stands in its messages', () => {
  const hostile = fc.oneof(fc.jsonValue(), fc.constant({ toString: 1 }), fc.constant('\0'));
  const property = fc.property(fc.constantFrom(...SHAPES), fc.nat(70), hostile, ([, shape], place, other) => {
    let seen = 0;
    const messages = JSON.parse(JSON.stringify(shape, (_, value) => (seen++ === place ? other : value)));
    const { outcomes, events } = posted({ messages });
    expect(outcomes).toEqual(['accepted']);
    expect(JSON.stringify(events)).not.toContain('\\u0000');
  });
  fc.assert(property, { seed: 1, numRuns: trials(600, 3_000) });
});

const [user, agent] = ['user', 'assistant'].map((role) => (content, more?) => ({ role, content, ...more }));
const using = (name, input = {}) => ({ type: 'tool_use', id: name, name, input });
const text = (words) => ({ type: 'text', text: words });
const saidIn = ({ turns }) => turns.map(({ role, text, after }) => `${after} ${role}: ${text}`);

const TALK = [
  { role: 'system', content: 'Be brief.' },
  user('Yes'),
  agent('Sure?'),
  user('Yes'),
  agent([text('Looking.'), using('find'), text('And'), text('here.'), using('read')]),
  agent('Done.'),
];

it('keeps the conversation in order with the calls, however it arrives', () => {
  const said = [
    '0 system: Be brief.',
    '0 user: Yes',
    '0 agent: Sure?',
    '0 user: Yes',
    '0 agent: Looking.',
    '1 agent: And\nhere.',
    '2 agent: Done.',
  ];
  const copies = [2, 5, 3, 6, 4].map((length) => ({ messages: TALK.slice(0, length) }));
  expect(saidIn(posted(...copies))).toEqual(said);
  const { turns } = posted({ messages: TALK });
  const inParts = posted({ turns: turns.slice(5) }, { turns: turns.slice(0, 5) }, { turns });
  expect([saidIn(inParts), inParts.outcomes.at(-1)]).toEqual([said, 'duplicate']);
});

it.each([
  ['one a post', [[0], [1], [2], [3], [3]]],
  [
    'two a post',
    [
      [0, 1],
      [2, 3],
      [2, 3],
    ],
  ],
  [
    'all so far',
    [
      [0, 1],
      [0, 1, 2],
      [0, 1, 2, 3],
      [0, 1, 2],
    ],
  ],
])('keeps a second "yes" among turns without a place, posted %s', (_, posts) => {
  const turns = ['Delete A?', 'yes', 'Delete B?', 'yes'].map((text, at) => ({
    role: at % 2 ? 'user' : 'agent',
    text,
  }));
  expect(posted(...posts.map((places) => ({ turns: places.map((at) => turns[at]) })))).toMatchObject({
    turns,
  });
});

it.each([
  [
    'an answer that grew',
    [
      ['Greet', 'Hel'],
      ['Greet', 'Hello'],
      ['Greet', 'Hel'],
    ],
  ],
  [
    'an answer that grew, and more',
    [
      ['Greet', 'Hel'],
      ['Greet', 'Hello', 'Again', 'Hi'],
      ['Greet', 'Hel'],
    ],
  ],
  [
    'an answer that was made anew',
    [
      ['Greet', 'Hi'],
      ['Greet', 'Hello'],
    ],
  ],
  [
    'a long answer that grew',
    [
      ['Greet', 'a'.repeat(5_000)],
      ['Greet', `${'a'.repeat(5_000)}b`],
    ],
  ],
  ['a request that grew', [['Gre'], ['Greet', 'Hello']]],
])('has only the newest copy of %s', (_, copies) => {
  const runs = copies.map((said) => ({ messages: said.map((words, at) => (at % 2 ? agent : user)(words)) }));
  const { goal, turns, result } = posted(runs[1]);
  expect(posted(...runs)).toMatchObject({ goal, turns, result });
});

it('has the fullest copy of a call that was posted while it was being written', () => {
  const copy = (args, ...output) => ({
    messages: [
      agent(null, { tool_calls: [{ id: 'c', function: { name: 'bash', arguments: args } }] }),
      ...output.map((content) => ({ role: 'tool', tool_call_id: 'c', content })),
    ],
  });
  const copies = [
    copy('{"comm'),
    copy('{"command": "pytest"}', '..'),
    copy('{"command": "pytest"}', '.. 2 passed'),
  ];
  expect(posted(...copies, ...copies.slice(0, 2))).toMatchObject({
    events: posted(copies[2]).events,
    warnings: [],
  });
});

it('takes no turn for a resend because only its address differs', () => {
  const posts = ['ann@example.com', 'bob@example.com'].map((text) => ({ turns: [{ role: 'user', text }] }));
  expect(posted(...posts).turns).toHaveLength(2);
});

it('keeps the start and the end of a long goal, result and turn, and warns', () => {
  const long = `Rules. ${'x'.repeat(9_000)} Why?`;
  const { goal, result, turns, warnings } = posted({ messages: [user(long), agent(long)] });
  for (const kept of [goal, result, turns[0].text])
    expect(kept).toMatch(/^Rules\. x{1993}\n…\nx{1992} Why\?$/);
  expect(new Set(warnings).size).toBe(3);
});

it('holds 2,000 turns, and still follows the result', () => {
  const messages = Array.from({ length: 2_010 }, (_, at) => agent(`${at}`));
  const { turns, result, warnings } = posted({ messages: messages.slice(0, 2_005) }, { messages });
  expect([turns.length, result, warnings[0]]).toEqual([
    2_000,
    '2009',
    expect.stringContaining('2,000 turns'),
  ]);
});

it.each([
  ['chatter before a call', [agent('Let me look.'), agent([using('find')])], undefined],
  ['text after a call in one message', [agent([text('Hm.'), using('find'), text('Lima')])], 'Lima'],
  ['a submitted answer', [agent([text('So.'), using('submit', { answer: '4' })]), agent('Sent.')], '4'],
  ['a structured answer', [agent([using('final_result', { city: 'Lima' })])], { city: 'Lima' }],
  ['a call that only ends the run', [agent([text('Fixed.'), using('task_complete')])], 'Fixed.'],
  ['a form that is submitted', [agent([using('submit', { form: 7 })]), agent('Filed.')], 'Filed.'],
  ['a refusal', [agent('Hi.'), user('Pick it'), agent(null, { refusal: 'I cannot.' })], 'I cannot.'],
])('takes the result of %s, whole or as it grows', (_, messages, result) => {
  const copies = messages.map((_, last) => ({ messages: messages.slice(0, last + 1) }));
  expect([posted({ messages }).result, posted(...copies, ...copies).result]).toEqual([result, result]);
});

it.each([
  [[user('<environment_context>\n<cwd>/w</cwd>\n</environment_context>'), user('Fix it')]],
  [[user('<system-reminder>Be good.</system-reminder>\nFix it')]],
  [[user([text('# AGENTS.md instructions for /w'), text('Fix it')])]],
  [[user('1+1?', { name: 'example_user' }), agent('2', { example: true }), user('Fix it')]],
  [{ system: 'Be good.', messages: [user('Fix it')] }],
])('takes neither a preamble nor an example for the goal: %j', (messages) => {
  const { goal, result, turns } = posted({ messages });
  expect([goal, result, turns[0].role]).toEqual(['Fix it', undefined, 'system']);
});

const pydantic = (outcome) => [
  { kind: 'response', parts: [{ part_kind: 'tool-call', tool_name: 'pay', tool_call_id: '1' }] },
  { kind: 'request', parts: [{ part_kind: 'tool-return', content: 'No', tool_call_id: '1', outcome }] },
];
const gemini = (outcome) => [
  {
    role: 'model',
    parts: [{ executable_code: { code: '1' } }, { code_execution_result: { outcome, output: '1' } }],
  },
];
const shell = (...outcomes) => [
  { type: 'shell_call', call_id: 'c', action: { commands: ['cd app', 'pytest'] } },
  { type: 'shell_call_output', call_id: 'c', output: outcomes.map((outcome) => ({ stdout: '', outcome })) },
];
const asking = { type: 'mcp_approval_request', id: 'r', name: 'erase', arguments: '{}' };
const approval = (approve) => ({ type: 'mcp_approval_response', approval_request_id: 'r', approve });

it.each([
  [pydantic('success'), 'pay ok'],
  [pydantic('denied'), 'pay rejected'],
  [pydantic('interrupted'), 'pay error'],
  [gemini('OUTCOME_OK'), 'code_execution ok'],
  [gemini('OUTCOME_DEADLINE_EXCEEDED'), 'code_execution error'],
  [shell({ type: 'exit', exit_code: 1 }, { type: 'exit', exit_code: 0 }), 'shell failed'],
  [shell({ type: 'timeout' }), 'shell error'],
  [[{ type: 'file_search_call', id: 'f', status: 'incomplete', queries: ['tax'] }], 'file_search error'],
  [
    [
      { type: 'apply_patch_call', call_id: 'c' },
      { type: 'apply_patch_call_output', call_id: 'c', status: 'failed' },
    ],
    'apply_patch error',
  ],
  [[asking, approval(false)], 'erase rejected'],
  [
    [
      asking,
      approval(true),
      { ...asking, type: 'mcp_call', id: 'm', approval_request_id: 'r', output: 'Gone' },
    ],
    'erase ok',
  ],
  [[calling(['bash', '1']), answer('', { error: { type: 'approval', message: 'No.' } })], 'bash rejected'],
  [
    [
      agent([
        { type: 'server_tool_call', id: 's', name: 'web_search' },
        { type: 'server_tool_result', tool_call_id: 's', status: 'success' },
      ]),
    ],
    'web_search ok',
  ],
  [
    [
      agent([
        {
          type: 'tool-phone_call',
          toolCallId: 'c',
          state: 'approval-responded',
          approval: { approved: false },
        },
      ]),
    ],
    'phone_call rejected',
  ],
])('reads how a call ended from what the format states: %j', (messages, call) => {
  const { events, warnings } = posted({ messages });
  expect([stateOf(events).calls.map(({ tool, status }) => `${tool} ${status}`), warnings]).toEqual([
    [call],
    [],
  ]);
});

it('takes a score that is a rounding error past 0 or 1, and no more', () => {
  const { confidence, events } = posted({ confidence: 1.0000002, events: [{ confidence: -1e-9 }] });
  expect([confidence, events[0].confidence]).toEqual([1, 0]);
  expect(posted({ confidence: 1.001 }).outcomes).toMatchObject([{ field: 'confidence' }]);
});

it('takes what a gate sent back for a draft, and the calls after it for recovery', () => {
  const sentBack = { role: 'system', content: 'Run the tests.', recovery: true };
  const messages = [
    agent([using('edit')]),
    agent('Fixed.'),
    sentBack,
    agent([using('test')]),
    user('Go on'),
    agent([using('read')]),
  ];
  const copies = [2, 4, 6].map((length) => ({ messages: messages.slice(0, length) }));
  expect(posted(...copies).events.map(({ draft, recovery }) => [draft, recovery])).toEqual([
    ['Fixed.', undefined],
    [undefined, true],
    [undefined, undefined],
  ]);
});

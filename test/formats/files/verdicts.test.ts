// Inputs whose verdict stands apart from its call, that hold copies, or that are near relatives of known formats.
import { expect, it } from 'vitest';
import { findInputs } from '../../../src/cli/input-paths.js';
import { readFiles } from '../../../src/formats/files.js';
import { createWarnings } from '../../../src/formats/raw-item.js';
import { findingsOf } from '../../../src/scoring/findings.js';
import { trajectoryOf } from '../../../src/scoring/trajectory.js';
import { mergeFile } from '../../../src/service/offline.js';
import { exportOf, span, spanId, TOOL } from '../otlp/requests.js';
import { callsOf, lines, read, readAll, verdicts } from './support.js';

async function readSample(name) {
  const { warn, list } = createWarnings();
  const inputs = await findInputs([`test/formats/samples/${name}`]);
  const file = await mergeFile(readFiles(inputs, {}, warn), { agent: 'a', warn });
  expect(file.rejected).toEqual([]);
  return { ...file, warnings: list().join('\n') };
}

const statusesOf = (run) =>
  trajectoryOf(run, {}).state.calls.map(({ status }, place) => `${run.events[place].tool} ${status}`);

it.each([
  ['claude-repeated-lines.jsonl', ['Edit ok', 'Bash failed']],
  ['codex-write-stdin-red.jsonl', ['apply_patch ok', 'exec_command failed']],
  ['codex-code-mode-red.jsonl', ['apply_patch ok', 'exec failed']],
  ['codex-subagent', ['exec_command ok', 'exec_command ok']],
  ['diff-exit-1.json', ['bash ok', 'bash empty']],
  ['exit-code-in-file.jsonl', ['exec_command ok']],
  ['flaky-dotnet-retry.json', ['edit_file ok', 'bash ok']],
  ['langchain-invalid-call.json', ['find ok', 'read error']],
  ['langfuse-tool-name-ai-sdk.json', ['track ok', 'notify ok']],
  ['langfuse-tool-as-span.json', ['track ok']],
  ['langsmith-handoff.jsonl', ['transfer_to_billing ok', 'refund ok']],
  ['otlp-exit-code.json', ['bash failed']],
  ['otlp-interrupt.json', ['refund ok']],
  ['otlp-base64-ids.json', ['track ok']],
  ['otlp-tempo-batches.json', ['track ok']],
  ['phoenix-download-otlp.json', ['track ok']],
  ['phoenix-cli-trace.json', ['track ok']],
  ['pi-session.jsonl', ['bash ok']],
])('reads %s as one run with the calls %j', async (name, calls) => {
  expect((await readSample(name)).runs.map(statusesOf)).toEqual([calls]);
});

it.each([
  ['claude-slash-goal.jsonl', { goal: '/mend cap the late fee in src/fees.py' }],
  ['langfuse-download-state.json', { goal: 'Where is parcel 12?', result: 'It is in Bergen.' }],
  ['anthropic-search-preamble.json', { result: 'It is Lima.' }],
])('reads %s as %j', async (name, fields) => {
  expect((await readSample(name)).runs).toMatchObject([fields]);
});

it.each([
  ['langfuse-score-not-a-verdict.json', [undefined], '"contains-pii"'],
  ['langsmith-cli-export.jsonl', [true], '"correctness"'],
  ['phoenix-download-annotations.jsonl', [true], '"correctness"'],
  ['harbor-oracle', [false, true], '"oracle"'],
  ['deepeval-test-run.json', [true, false, true], '"testRunData.testCases"'],
  ['promptfoo-table.csv', [true, false, true], 'without an id'],
  ['openhands-output.jsonl', [undefined, undefined], 'without an id'],
])('reads the verdicts of %s as %j, and names %s', async (name, expected, named) => {
  const file = await readSample(name);
  expect([verdicts(file), file.warnings]).toEqual([expected, expect.stringContaining(named)]);
});

it.each([
  ['background-test-green.json', []],
  ['background-test-red.json', ['check_failed']],
  ['parallel-cancelled.json', []],
  ['empty-answer.json', ['no_answer']],
])('finds in %s: %j', async (name, codes) => {
  const [run] = (await readSample(name)).runs;
  const raised = findingsOf(trajectoryOf(run, {}).state, { ...run, maxAttempts: 3 });
  expect(raised.filter(({ answer }) => answer).map(({ code }) => code)).toEqual(codes);
});

it("counts a fork's replay once, and keeps it where its parent is not read", async () => {
  expect((await readSample('codex-fork')).runs.map(({ events }) => events.length).sort()).toEqual([1, 2]);
  expect(callsOf(await readSample('codex-fork/rollout-b.jsonl'))).toHaveLength(3);
});

const line = (type, content, sessionId = 'first') => ({ type, sessionId, message: { role: type, content } });
const call = (id, command, content, session?) => [
  line('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command } }], session),
  line('user', [{ type: 'tool_result', tool_use_id: id, content }], session),
];

it('counts once what a resumed session of Claude Code copied', async () => {
  const first = [line('user', 'Why?'), ...call('a', 'ls', 'a.py')];
  const second = [...first, line('user', 'And?', 'second'), ...call('b', 'pwd', '/w', 'second')];
  const { runs } = await readAll({ 'first.jsonl': lines(...first), 'second.jsonl': lines(...second) });
  expect(runs.map(({ goal, events }) => [goal, events.length])).toEqual([
    ['Why?', 1],
    ['And?', 1],
  ]);
});

it("gives a background command the verdict of Claude Code's notification", async () => {
  const summary = '<summary>Background command "Test" failed with exit code 1</summary>';
  const log = lines(
    line('user', 'Test it'),
    ...call('a', 'pytest', 'Command running in background with ID: b7x.'),
    line('user', `<task-notification><task-id>b7x</task-id>${summary}</task-notification>`),
  );
  const [run] = (await read(log)).runs;
  expect([statusesOf(run), run.turns.length]).toEqual([['Bash failed'], 1]);
});

it("takes an exit code from a process further down, and none from another call's", async () => {
  const bash = { ...TOOL, 'gen_ai.tool.name': 'bash', 'gen_ai.tool.call.arguments': 'make' };
  const process = span(2, { 'process.exit.code': 2 }, { spanId: spanId(9), parentSpanId: spanId(8) });
  const { runs } = await read(exportOf([span(2, bash), span(3, bash), process]));
  expect(runs.map(statusesOf)).toEqual([['bash failed', 'bash ok']]);
});

it('reads a part of no known type by its fields, and counts and names the others', async () => {
  const parts = [{ type: 'invoke', name: 'find', input: {} }, { type: 'hologram' }, { type: 'hologram' }];
  const file = await read(JSON.stringify({ messages: [{ role: 'assistant', content: parts }] }));
  expect([callsOf(file).length, file.warnings]).toEqual([
    1,
    expect.stringMatching(/passed over 2 .*"hologram"/),
  ]);
});

it('names the fields inside one that it ignores', async () => {
  expect((await read(lines({ confidence: 0.5, grading: { ok: true } }))).warnings).toContain('"grading.ok"');
});

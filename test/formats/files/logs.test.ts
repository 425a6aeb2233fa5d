import { describe, expect, it } from 'vitest';
import { lines, read, readAll, sample } from './support.js';

const line = (type, content, more = {}) => ({
  type,
  sessionId: 's1',
  timestamp: '2026-10-01T10:00:00Z',
  message: { role: type, content },
  ...more,
});

describe('a log of Claude Code', () => {
  it('is one run, with its own id and time', async () => {
    const file = await read(sample('claude-code.jsonl'));
    expect(file.runs).toMatchObject([
      {
        id: 's1',
        at: '2026-10-01T10:00:00.000Z',
        goal: 'Fix the rounding in tax.py',
        result: 'Fixed.',
        events: [{ tool: 'Bash' }],
      },
    ]);
    expect(file.warnings).toBe('');
  });

  it("takes nothing for the user's or the agent's words that is not", async () => {
    const log = lines(
      { type: 'queue-operation', sessionId: 's1' },
      line('user', 'Caveat', { isMeta: true, sessionId: 'resumed' }),
      line('user', '<command-name>/clear</command-name>'),
      line('user', [
        { type: 'text', text: '<ide_opened_file>a</ide_opened_file>' },
        { type: 'text', text: 'Why?' },
      ]),
      line('assistant', [{ type: 'text', text: 'So.' }]),
      line('assistant', [{ type: 'tool_use', id: 'a', name: 'Grep', input: {} }], { isSidechain: true }),
      { type: 'api-request-blob', sessionId: 's1', message: { role: 'assistant', content: 'Again.' } },
      line('assistant', [{ type: 'text', text: 'API Error' }], { isApiErrorMessage: true }),
    );
    expect((await read(log)).runs).toMatchObject([{ id: 's1', goal: 'Why?', result: 'So.', events: [] }]);
  });

  it("counts a subagent's log as a run only where it is named", async () => {
    const files = {
      'p/s1.jsonl': sample('claude-code.jsonl'),
      'p/s1/subagents/agent-a.jsonl': lines(line('user', 'Look', { isSidechain: true, agentId: 'a' })),
    };
    const folder = await readAll(files, {}, ['p']);
    expect([folder.runs.length, folder.warnings]).toEqual([1, expect.stringContaining('1 of the 2 files')]);
    expect((await readAll(files)).runs.map(({ id }) => id)).toEqual(['s1', 's1-a']);
  });

  it('may be far larger than a request, and keeps the ends of its texts', async () => {
    const call = (id) => [
      line('assistant', [{ type: 'tool_use', id, name: 'Bash', input: {} }]),
      line('user', [{ type: 'tool_result', tool_use_id: id, content: `${'.'.repeat(6e6)}3 failed` }]),
    ];
    const [run] = (await read(lines(...['a', 'b', 'c'].flatMap(call)))).runs;
    expect(JSON.stringify(run).length).toBeLessThan(50_000);
    expect(JSON.stringify(run).match(/3 failed/g)).toHaveLength(3);
  });
});

describe('a log of Codex', () => {
  const item = (payload) => ({ type: 'response_item', payload });

  it('is one run, whose goal is not the context that Codex adds', async () => {
    expect((await read(sample('codex-rollout.jsonl'))).runs).toMatchObject([
      {
        id: 's',
        version: 'm',
        at: '2026-10-01T10:00:00.000Z',
        goal: 'Fix the rounding in tax.py',
        result: 'Not fixed.',
        events: [{ tool: 'shell' }],
      },
    ]);
  });

  it.each([
    'Chunk ID: b1\nWall time: 0.1 seconds\nProcess exited with code 1\nOriginal token count: 3\nOutput:\n1 failed',
    'Exit code: 1\nWall time: 0 seconds\nOutput:\n1 failed',
  ])('keeps the exit code of %j, and not what differs at every call', async (output) => {
    const log = lines(
      item({
        type: 'message',
        role: 'user',
        content: [{ type: 'input_text', text: '# AGENTS.md instructions for /w' }],
      }),
      item({ type: 'function_call', name: 'exec_command', arguments: '{}', call_id: 'c' }),
      item({ type: 'function_call_output', call_id: 'c', output }),
    );
    const [run] = (await read(log)).runs;
    expect([run.goal, run.events[0].output]).toEqual([undefined, { exit_code: 1, output: '1 failed' }]);
  });

  it('is read from what `exec --json` prints', async () => {
    const command = {
      id: 'i',
      type: 'command_execution',
      command: 'ls',
      aggregated_output: 'a',
      exit_code: 0,
    };
    const log = lines(
      { type: 'thread.started', thread_id: 't' },
      { type: 'item.started', item: command },
      { type: 'item.completed', item: command },
      { type: 'item.completed', item: { type: 'agent_message', text: 'Done.' } },
    );
    expect((await read(log)).runs).toMatchObject([
      { id: 't', result: 'Done.', events: [{ tool: 'shell', output: { exit_code: 0, output: 'a' } }] },
    ]);
  });
});

it("reads a list of Responses' items as one run", async () => {
  expect((await read(sample('responses-items-file.json'))).runs).toMatchObject([
    { result: 'Fixed.', events: [{ tool: 'read_file' }, { tool: 'apply_patch' }] },
  ]);
});

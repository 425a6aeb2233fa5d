import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { calibrant, spawnCalibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { useJudge } from '../support/judge.js';
import { ndjson } from '../support/runs.js';
import { agentPath, freePort, startService, useService } from '../support/service.js';

const api = useService('embedded');
const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const user = (content, more = {}) => ({ type: 'user', message: { role: 'user', content }, ...more });
const agent = (part) => ({ type: 'assistant', message: { role: 'assistant', content: [part] } });
const says = (text) => agent({ type: 'text', text });
const call = (id, name, input, content, is_error = false) => [
  agent({ type: 'tool_use', id, name, input }),
  user([{ type: 'tool_result', tool_use_id: id, content, is_error }]),
];
const work = (id, red) => [
  ...call(`${id}e`, 'Edit', { file_path: 'tax.py', new_string: id }, 'Updated.'),
  ...call(
    `${id}t`,
    'Bash',
    { command: 'pytest -q' },
    red ? `Exit code 1\n${'E  assert 0.3 == 0.25\n'.repeat(100)}1 failed, 11 passed` : '12 passed',
    red,
  ),
];
const ASK = user('Fix the rounding in tax.py');

async function hook(name, lines, input = {}, flags = ['--agent', name, '--url', api.url]) {
  const transcript_path = join(folder, name);
  writeFileSync(transcript_path, ndjson(lines.map((line) => ({ ...line, sessionId: 's' }))));
  const { code, stdout, stderr } = await spawnCalibrant(['hook', ...flags], {
    input: JSON.stringify({ transcript_path, ...input }),
  });
  expect(code).toBe(0);
  return { ...(stdout && JSON.parse(stdout)), stderr };
}

it('sends an agent back to a red test once, and records what it then did as recovery', async () => {
  // The log lags, so the answer comes with the hook's input.
  const { decision, reason } = await hook('red', [ASK, ...work('a', true)], {
    last_assistant_message: 'Fixed.',
  });
  expect([decision, reason]).toEqual(['block', expect.stringContaining('1 failed')]);
  expect(await api.get(agentPath('red', 'runs/s'))).toMatchObject({
    result: 'Fixed.',
    gated: true,
    decisions: [{ question: 'answer', after: 2, action: 'recover' }],
    policy: 0,
    control: expect.any(Boolean),
  });

  const feedback = user(`Stop hook feedback:\n${reason}`, { isMeta: true });
  const log = [
    ASK,
    ...work('a', true),
    says('Fixed.'),
    feedback,
    ...work('b', true),
    says('It still fails.'),
  ];
  expect(await hook('red', log, { stop_hook_active: true })).toEqual({ stderr: '' });
  const run = await api.get(agentPath('red', 'runs/s'));
  expect(run).toMatchObject({
    result: 'It still fails.',
    decisions: [{ after: 2, action: 'recover' }],
    events: [{}, { draft: 'Fixed.' }, { recovery: true }, { recovery: true }],
  });

  const imported = await calibrant([
    'import',
    join(folder, 'red'),
    '--agent',
    'red',
    '--url',
    api.url,
    '--json',
  ]);
  expect([JSON.parse(imported.stdout).duplicates, imported.stderr]).toEqual([1, '']);
  expect(await hook('red', [...log, user('Why?'), says('A float.')])).toEqual({ stderr: '' });
});

it('has an agent hand over when it is stuck, and marks the run', async () => {
  const tries = ['a', 'b', 'c', 'd'].flatMap((id) =>
    call(id, 'Bash', { command: 'make deploy' }, 'Exit code 2\nno rule', true),
  );
  expect((await hook('stuck', [ASK, ...tries, says('Done.')])).reason).toContain('ask for help');
  expect((await api.get(agentPath('stuck', 'runs/s'))).outcome).toBe('stopped');
});

it('lets good work stop, unless a gate fires', async () => {
  const log = [ASK, ...work('a', false), says('Fixed.')];
  expect(await hook('green', log)).toEqual({ stderr: '' });
  await api.patch(agentPath('strict', 'settings'), { defaultRecovery: 1, controlShare: 0 });
  expect((await hook('strict', log)).reason).toContain('may be wrong');
});

it('gives guidance to a release that takes it, and knows it again in the log', async () => {
  const log = [ASK, ...work('a', true), { ...says('Fixed.'), version: '2.1.200' }];
  const { hookSpecificOutput: output, decision } = await hook('guided', log);
  expect([output, decision]).toEqual([
    { hookEventName: 'Stop', additionalContext: expect.stringContaining('1 failed') },
    undefined,
  ]);
  const attachment = { type: 'hook_additional_context', content: [output.additionalContext] };
  await hook('guided', [...log, { type: 'attachment', attachment }, ...work('b', false)], {
    stop_hook_active: true,
  });
  expect((await api.get(agentPath('guided', 'runs/s'))).events[2].recovery).toBe(true);
  const older = [ASK, ...work('a', true), { ...says('Fixed.'), version: '2.1.99' }];
  expect((await hook('older', older, { background_tasks: [] })).decision).toBe('block');
});

it('waits for a log that lags, and does not judge one that stops in the middle of the work', async () => {
  const input = { last_assistant_message: 'All pass.' };
  const rest = [...work('b', false), says('All pass.')].map((line) => ({ ...line, sessionId: 's' }));
  const lagging = hook('lagging', [ASK, ...work('a', true)], input);
  setTimeout(() => appendFileSync(join(folder, 'lagging'), `\n${ndjson(rest)}`), 1_500);
  expect(await lagging).toEqual({ stderr: '' });
  for (const lines of [2, 3])
    expect(await hook(`cut${lines}`, [ASK, ...work('a', true), ...rest.slice(0, lines)], input)).toEqual({
      stderr: '',
    });
});

it('lets an agent wait for its tests in the background, but not for its server', async () => {
  const log = [ASK, ...work('a', true), says('Waiting.')];
  const running = (command) => ({ background_tasks: [{ type: 'shell', status: 'running', command }] });
  expect(await hook('testing', log, running('pytest -q'))).toEqual({ stderr: '' });
  expect(await hook('serving', log, running('npm run dev'))).toHaveProperty('hookSpecificOutput');
});

it('holds no failure of an earlier turn against the agent, even if it runs that check again', async () => {
  const log = [ASK, ...work('a', true), says('One still fails.'), user('Leave it, and rename the module.')];
  expect(await hook('left', [...log, ...work('b').slice(0, 2), says('Renamed.')])).toEqual({ stderr: '' });
  expect(await hook('rerun', [...log, ...work('b', true), says('Renamed.')])).toEqual({ stderr: '' });
  const worse = call('c', 'Bash', { command: 'pytest -q' }, 'Exit code 1\n9 failed', true);
  expect((await hook('worse', [...log, ...worse, says('Renamed.')])).reason).toContain('9 failed');
});

it("asks the service's judge with --judge, and passes on its reason", async () => {
  const judge = await useJudge();
  const judged = await startService('embedded', judge.flags);
  onTestFinished(judged.stop);
  await judged.patch(agentPath('a', 'settings'), { defaultRecovery: 1, controlShare: 0, judgeShare: 0 });
  const log = [ASK, ...work('a', false), says('Fixed. score=5')];
  const flags = ['--agent', 'a', '--url', judged.url, '--judge'];
  expect((await hook('judged', log, {}, flags)).reason).toContain('It deserves 5.');
  await hook('judged', log, { stop_hook_active: true }, flags);
  expect(judge.requests).toHaveLength(1);
});

it("never blocks for a fault that is not the agent's", async () => {
  const red = [ASK, ...work('a', true)];
  const outcomes = await Promise.all([
    hook('away', red, {}, ['--agent', 'away', '--url', `http://127.0.0.1:${await freePort()}`]),
    hook('lost', red, { transcript_path: join(folder, 'missing') }),
    hook('unnamed', red, {}, []),
    hook('twice', red, {}, ['--agent', 'a', '--agent', 'b']),
  ]);
  expect(outcomes).toEqual(
    ['cannot reach', 'ENOENT', '--agent', 'twice'].map((cause) => ({
      stderr: expect.stringContaining(cause),
    })),
  );
});

it('quotes no half of a secret, which the service could not mask when the log brings it back', async () => {
  const key = ['ghp', 'Zx81Qm4TtV0aPLk93BnWe7RcY2uHs6JdF5oG'].join('_');
  const command = `pytest -q tests/test_tax.py --github-login ${key}`;
  const output = `Exit code 1\n${key} ${'. '.repeat(730)}\n1 failed`;
  const { reason } = await hook('halves', [
    ASK,
    ...call('t', 'Bash', { command }, output, true),
    says('Done.'),
  ]);
  expect(reason).toMatch(/--github-login …: … 1\n\[credential:\w+\] [. ]+\n1 failed$/);
});

it('gives a whole reason without a key', async () => {
  const guarded = await startService('embedded', ['--allow-keyless', 'false']);
  onTestFinished(guarded.stop);
  const tries = ['a', 'b', 'c'].flatMap((id) =>
    call(id, 'Bash', { command: 'make' }, 'Exit code 2\nno rule', true),
  );
  const { reason } = await hook('keyless', [ASK, ...tries, says('Done.')], {}, [
    '--agent',
    'a',
    '--url',
    guarded.url,
  ]);
  expect(reason).toContain('no rule');
});

it('passes on no control character of a tool', async () => {
  const output = 'Exit code 1\n\x1b[31m1 failed\x1b[0m\x1b]0;title\x07\x08\x9b2J\u202e\r\n\tat tax.py';
  const { reason } = await hook('controls', [
    ASK,
    ...call('t', 'Bash', { command: 'pytest' }, output, true),
    says('Done.'),
  ]);
  expect(reason).toContain('\n\tat tax.py');
  const { stdout } = await calibrant(['export', 'controls', '--url', api.url]);
  expect(reason + stdout).not.toMatch(/(?![\n\t])[\p{Cc}\u202e]/u);
  expect(JSON.parse(stdout).events[0].output).toBe(output);
});

const reads = (count, content) =>
  Array.from({ length: count }, (_, at) => call(`r${at}`, 'Read', { file_path: `${at}.py` }, content)).flat();

it('records and gates a log that is too large for one request, as import does', async () => {
  const start = [ASK, ...reads(3, 'x = 1\n'.repeat(1_900))];
  await hook('large', start);
  const log = [ASK, ...reads(1_500, 'x = 1\n'.repeat(1_900)), ...work('a', true), says('Fixed.')];
  expect(await hook('large', log)).toMatchObject({ reason: expect.stringContaining('1 failed'), stderr: '' });
  expect(
    (await calibrant(['import', join(folder, 'large'), '--agent', 'imported', '--url', api.url])).code,
  ).toBe(0);
  for (const name of ['large', 'imported'])
    expect(await api.get(agentPath(name, 'runs/s'))).toMatchObject({
      result: 'Fixed.',
      events: { length: 1_502 },
      turns: { length: 2 },
    });
});

it('does not judge a run by its start when its end was not stored', async () => {
  await api.post('/v1/runs', { agent: 'stale', id: 's', events: [{ tool: 'pytest', status: 'failed' }] });
  expect(await hook('stale', [ASK, ...work('a', false), says('Fixed.')])).toEqual({
    stderr: expect.stringContaining('were ignored'),
  });
});

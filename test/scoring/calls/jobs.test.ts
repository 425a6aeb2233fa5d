import { describe, expect, it } from 'vitest';
import { edit, findings, stateOf, times } from '../shorthand.js';

const bash = (command, output, more = {}) => ({ tool: 'Bash', args: { command }, output, ...more });
const statuses = (...events) => stateOf(events).calls.map(({ status }) => status);
const codes = (...events) =>
  findings([edit('a.py'), ...events], { requires: ['test'] }).map(({ code }) => code);
const [GREEN, RED] = ['7 passed in 9.1s', '1 failed, 6 passed in 9.1s'];

describe.each([
  [
    'a task',
    bash('pytest', 'Command running in background with ID: b7x. Output is being written to: /tmp/b7x.output'),
    (text, code) => ({
      tool: 'TaskOutput',
      args: { task_id: 'b7x' },
      output: `<status>${code === undefined ? 'running' : 'completed'}</status>\n\n<exit_code>${code ?? ''}</exit_code>\n\n<output>\n${text}\n</output>`,
    }),
  ],
  [
    "a task's file",
    bash(
      'npm test',
      'Command running in background with ID: b7x. Output is being written to: /tmp/b7x.output',
    ),
    (text) => ({ tool: 'Read', args: { file_path: '/tmp/b7x.output' }, output: text }),
  ],
  [
    'a session',
    {
      tool: 'exec_command',
      args: { cmd: 'pytest' },
      output: 'Process running with session ID 5\nOutput:\n..',
    },
    (text, code) => ({
      tool: 'write_stdin',
      args: { session_id: 5, chars: '' },
      output: `Process ${code === undefined ? 'running with session ID 5' : `exited with code ${code}`}\nOutput:\n${text}`,
    }),
  ],
  [
    'a job',
    { tool: 'run_tests', args: {}, output: { job_id: 'j1', status: 'queued', ok: true } },
    (_text, code) => ({
      tool: 'get_job',
      args: { id: 'j1' },
      output: { status: ['passed', 'failed'][code] ?? 'running' },
    }),
  ],
  [
    'a detached command',
    bash('nohup pytest > /tmp/run.log 2>&1 &', { exit_code: 0, output: '' }),
    (text) => bash('sleep 9; tail -n 5 /tmp/run.log', { exit_code: 0, output: text }),
  ],
  [
    'a terminal',
    bash('pytest', { status: 'running', output: 'collected 7 items' }),
    (text, exit_code) =>
      bash('', exit_code === undefined ? { status: 'running', output: text } : { exit_code, output: text }),
  ],
])('a test that runs as %s', (_, launch, poll) => {
  it('verifies nothing while it runs', () => {
    expect(codes(launch, poll('...'))).toEqual(['unverified']);
  });

  it('takes its verdict from the call that shows its end', () => {
    expect(codes(launch, poll('...'), poll(GREEN, 0))).toEqual([]);
    expect(codes(launch, poll(RED, 1))).toEqual(['check_failed']);
    expect(statuses(launch, poll(RED, 1))[0]).toBe('failed');
  });

  it('says nothing of a later edit', () => {
    expect(codes(launch, edit('b.py'), poll(GREEN, 0))).toEqual(['unverified']);
  });
});

it('takes no verdict from stopping a job, from another job, or from a log that is missing', () => {
  const launch = bash('pytest > run.log &', '[1] pid 4242');
  for (const other of [
    { tool: 'kill_process', args: { pid: 4242 }, output: { status: 'success' } },
    { tool: 'get_job', args: { pid: 7 }, output: { exit_code: 0 } },
    bash('cat run.log', 'Exit code 1\ncat: run.log: No such file or directory'),
  ])
    expect(codes(launch, other)).toEqual(['unverified']);
});

it.each([
  {
    tool: 'exec',
    args: 'text(await tools.exec_command({ cmd: "pytest -q" }))',
    output: `Script completed\nOutput:\n\n{"exit_code":1,"output":"E"}`,
  },
  {
    tool: 'python',
    args: { code: 'import subprocess\nprint(subprocess.run(["pytest", "-q"]).stdout)' },
    output: RED,
  },
  bash('./ci.sh', RED),
])('finds a failed test inside the script of $tool', (call) => {
  expect(codes(call)).toEqual(['check_failed']);
});

it.each([
  '<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>',
  '<tool_use_error>Sibling tool call errored</tool_use_error>',
  'Tool call run with id 7 was cancelled - another message came in before it could be completed.',
  'Skipped due to queued user message.',
  "GraphInterrupt: (Interrupt(value='Sure?'),)",
])('is not stuck on calls that were called off with %j', (output) => {
  const calls = times(7, () => bash('make', output, { status: 'error' }));
  expect([statuses(...calls)[0], findings(calls).filter(({ next }) => next)]).toEqual(['rejected', []]);
});

it.each([
  ['ok', { tool: 'transfer_to_sales', status: 'error', output: "ParentCommand(Command(goto='sales'))" }],
  ['ok', bash('diff a b', 'Exit code 1\n3c3\n< 4\n---\n> 5', { status: 'error' })],
  ['ok', bash('git diff --exit-code', { exit_code: 1, output: 'diff --git a/x b/x' })],
  ['ok', bash('cmp a b', { exit_code: 1, output: 'a b differ: byte 1, line 1' })],
  ['empty', bash('test -f a', { exit_code: 1, output: '' })],
  ['failed', bash('diff a b', { exit_code: 2, output: 'diff: a: No such file or directory' })],
  ['failed', bash('python a.py && diff a b', { exit_code: 1, output: 'ValueError: no' })],
  ['ok', bash('cat run.log', 'Skipped: step 2')],
  ['ok', bash('./sync', { exit_code: 0, output: 'Skipped: 3 files' })],
  ['ok', bash('cat run.log', 'Process exited with code 1\nrestarted')],
  ['ok', bash('./status', 'Exit code: 0\nOutput:\nworker: exit code 1')],
  ['error', bash('cat a', 'Exit code 1\nnothing')],
  ['ok', bash('pytest || pytest --lf', `${RED}\n1 passed in 1.0s`)],
  ['failed', bash('pytest a; pytest b', `${RED}\n1 passed in 1.0s`)],
  ['ok', bash('npm test', `${RED}\nRetrying 1 failed test\n1 passed in 1.0s`)],
  ['failed', bash('npm test', `${RED}\nRetrying 1 failed test\n1 failed in 1.0s`)],
  ['failed', bash('npm test', `${RED}\nRetrying 1 failed test`)],
  [
    'ok',
    bash(
      'mvn test',
      '[ERROR] Tests run: 2, Failures: 1, Errors: 0\n[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1\n[INFO] BUILD SUCCESS',
    ),
  ],
])('reads as %s: %j', (status, call) => {
  expect(statuses(call)).toEqual([status]);
});

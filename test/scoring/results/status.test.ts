import { describe, expect, it } from 'vitest';
import { stateOf } from '../shorthand.js';

const statusOf = (tool, output, more = {}) => stateOf([{ tool, output, ...more }]).calls[0].status;
const mcp = (text) => ({ content: [{ type: 'text', text }] });
const TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nKeyError: 3';

function reads(tool, table, more?) {
  const rows = Object.entries(table).flatMap(([status, outputs]) => outputs.map((one) => [one, status]));
  it.each(rows)('%j is %s', (output, status) => {
    expect(statusOf(tool, output, more)).toBe(status);
    if (typeof output !== 'string') expect(statusOf(tool, JSON.stringify(output), more)).toBe(status);
  });
}

describe('from a look-up', () => {
  reads('get_invoice', {
    error: [
      { isError: true, ...mcp('no luck') },
      { is_error: true, content: 'no luck' },
      mcp('{"error": "expired"}'),
      { jsonrpc: '2.0', id: 1, error: { code: -32602, message: 'Invalid params' } },
      { ok: false },
      { exit_code: 1, stderr: 'no luck' },
      { success: false, message: 'Try later' },
      { status: 'error', reason: 'down' },
      { statusCode: 503, body: 'busy' },
      { code: 404, message: 'Gone' },
      { data: null, errors: [{ message: 'Cannot query field' }] },
      { type: 'error-text', value: 'boom' },
      "{'error': 'no such invoice', 'retry': False}",
      '{"error": {"message": "the upstream serv',
      'Error: invoice not found',
      'Error executing tool get_invoice: boom',
      'requests.exceptions.HTTPError: 500 Server Error',
      'ERROR 1146 (42S02): Table is missing',
      'MCP error -32000: Connection closed',
      'HTTP/1.1 404 Not Found',
      '429 Too Many Requests',
      'Invoice I-204 not found.',
      '<tool_use_error>Bad input</tool_use_error>',
      'Ошибка: счёт не найден',
      "[Errno 21] Is a directory: 'src'",
      'EISDIR: illegal operation on a directory, read',
      {
        results: [
          { url: 'a', content: '', error: '403 Forbidden' },
          { url: 'b', success: false },
        ],
      },
      TRACEBACK,
    ],
    empty: [[], {}, '', 'None', { results: [], total: 0 }, mcp('[]'), 'No matching invoices found.'],
    rejected: ['The user denied this request'],
    ok: [
      { error: null, errors: [], total: 12, name: 'x' },
      { total: 12 },
      { isError: false, ...mcp('paid') },
      { id: 7, status: 'failed', error: 'card declined', exit_code: 1 },
      { code: 404, city: 'Atlanta' },
      { name: 'Ann', items: [] },
      [{ level: 'error', error: 'disk full' }],
      [
        { url: 'a', error: '403 Forbidden' },
        { url: 'b', content: 'Paid' },
      ],
      [{ id: 7, status: 'failed', error: 'card declined' }],
      '{"results": [',
      '[1] Smith, 2020',
      'Error handling\n\nThis guide covers retries.',
      'Errors: a field guide',
      `TypeError: what it means\n${'It is raised when a value has the wrong type.\n'.repeat(20)}`,
      'The script ends with\nexit 1',
      'No refunds are given after 30 days.',
      0,
      false,
    ],
  });

  it('that fetches a log, errors are its content', () => {
    const log = (output) => statusOf('read_file', output, { args: { path: 'app.log' } });
    expect([TRACEBACK, 'ERROR: disk full', 'Error: no such file'].map(log)).toEqual(['ok', 'ok', 'error']);
  });
});

describe('from a shell', () => {
  reads(
    'bash',
    {
      failed: [
        { exit_code: 1, stdout: '' },
        { returncode: 2 },
        { code: 1, stdout: '', stderr: 'no' },
        { output: 'no', metadata: { exit_code: 1 } },
        '{"returncode": 1, "output": "it was cut he',
        'Exit code 1\nno',
        'no\n[Command failed with exit code 3]',
        'no\n[The command completed with exit code 1.]',
        '<returncode>1</returncode>\n<output>\nno\n</output>',
        'Process exited with code 2\nOutput:\nno',
        "Command './go' returned non-zero exit status 1.",
        'no\nexit status 1',
        'Command failed with exit code 2: no',
        "CompletedProcess(args=['./go'], returncode=1, stdout='')",
        `starting\n${TRACEBACK}`,
      ],
      error: [
        { exitCode: 127 },
        'bash: ./go: No such file or directory',
        'Error: Command timed out after 30s',
      ],
      ok: ['', { exit_code: 0, stderr: 'Error: retrying' }, 'Error: x\nExit code: 0', '3 errors were mended'],
    },
    { args: './go' },
  );

  it('an exit code of 0 after a pipe does not hide a crash', () => {
    expect(statusOf('bash', { exit_code: 0, stdout: TRACEBACK }, { args: './go 2>&1 | tail' })).toBe(
      'failed',
    );
  });
});

describe('from a check', () => {
  reads('run_tests', {
    failed: [
      '=== 2 failed, 9 passed in 0.4s ===',
      'tests/test_a.py ..F.    [ 40%]',
      'Ran 4 tests\n\nFAILED (errors=1)',
      'Tests:       1 failed, 5 passed, 6 total',
      '  5 passing\n  1 failing',
      '--- FAIL: TestSum (0.00s)',
      'test result: FAILED. 3 passed; 1 failed; 0 ignored',
      '5 examples, 1 failure',
      'Tests run: 5, Failures: 0, Errors: 2',
      'Failed!  - Failed:     1, Passed:     4',
      '# pass 3\n# fail 1',
      "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
      { exit_code: 0, stdout: '1 failed in 2s' },
      { passed: 9, failed: 2 },
      { passed: false },
      'FAIL Required test coverage of 90% not reached.\n3 passed in 1s',
      false,
      [
        { name: 'sums', outcome: 'passed' },
        { name: 'rounds', outcome: 'failed' },
      ],
      { stats: { passes: 2, failures: 1 } },
      { exit_code: 0, stdout: 'FAIL: case 3' },
      'Suite A: 5 passed\nSuite B: 2 failed',
      TRACEBACK,
    ],
    error: [
      'bash: pytest: command not found',
      { exit_code: 124 },
      'Error: sandbox is down',
      { isError: true },
    ],
    empty: [
      'no tests ran in 0.01s',
      '',
      'Started in the background',
      'Skipped! - Failed:     0, Passed:     0, Skipped:     4',
      '0 runs, 0 assertions, 0 failures, 0 errors, 0 skips',
      '> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 2s',
      '0 examples, 0 failures',
      'tests/test_a.py::test_a PASSED    [ 40%]',
      { success: true, passed: 0, failed: 0 },
      { summary: { total: 0 } },
      mcp('{"passed": 0, "skipped": 4}'),
    ],
    rejected: ['Tool execution was not approved.'],
    ok: [
      true,
      'All tests passed',
      '5 examples, 0 failures',
      { success: true },
      { numPassedTests: 3, snapshot: { total: 0 } },
      '> Task :a:test NO-SOURCE\n> Task :b:test\nBUILD SUCCESSFUL in 2s',
      { exit_code: 0, stdout: '' },
      [{ name: 'reports errors', outcome: 'passed' }],
      '12 passed, 1 xfailed in 0.4s',
      'test result: ok. 3 passed; 0 failed; 0 ignored',
      'Ran 4 tests\n\nOK (expected failures=1)',
      'Tests run: 5, Failures: 0, Errors: 0',
      '100% tests passed, 0 tests failed out of 5',
      'ValueError: logged on purpose\n3 passed',
      '✓ retries after 3 failed logins\n1 passing',
      'ok  \tshop/cart\t0.01s',
      { passed: 9, failed: 0 },
    ],
  });
});

it.each([
  ['read_file', { path: 'fr.json' }, '{"error": "Erreur", "save": "Enregistrer"}'],
  ['web_search', 'npm fails', 'Why does npm end like this?\nProcess finished with exit code 1'],
  ['bash', 'grep -h ERROR out.txt', 'ERROR: disk full'],
  ['bash', 'grep exit out.txt', { returncode: 0, output: 'exit code 1' }],
  ['bash', 'cat crash.txt', TRACEBACK],
])('takes what %s shows of %j for content', (tool, args, output) => {
  expect(statusOf(tool, output, { args })).toBe('ok');
});

describe('after a short opening', () => {
  reads('get_invoice', {
    error: ['❌ Error: no luck', '⚠️ Failed: no luck', '[!] error: no luck', 'IO error: no luck'],
    ok: ['No error.', 'On error: retry twice', 'Fix error: wrong total', '没有 error'],
  });
});

it('counts what a search found', () => {
  const { calls } = stateOf(
    [['a', 'b'], '{"results": [1, 2, 3]}', 'Found 25 spans.', 'a b'].map((output) => ({
      tool: 'search',
      output,
    })),
  );
  expect(calls.map(({ matches }) => matches)).toEqual([2, 3, 25, null]);
});

it('takes silence from an edit for success', () => {
  expect(['', 'None', {}].map((output) => statusOf('update_order', output))).toEqual(['ok', 'ok', 'ok']);
});

it('lets a posted status stand', () => {
  expect(statusOf('get_page', 'Error: x', { status: 'ok' })).toBe('ok');
  expect(statusOf('pytest', '3 passed', { status: 'failed' })).toBe('failed');
});

it("takes a search command's bare exit code 1 for no match, whatever was posted", () => {
  const grep = (output, args = 'cd src && grep -rn old .') =>
    statusOf('bash', output, { args, status: 'error' });
  const bare = [
    'exit code 1',
    { exit_code: 1, stdout: '' },
    '<no output>\n[Command failed with exit code 1]',
  ];
  expect(bare.map((output) => grep(output))).toEqual(['empty', 'empty', 'empty']);
  expect([grep('exit code 2'), grep('grep: bad\nexit code 1'), grep('exit code 1', './go')]).toEqual([
    'error',
    'error',
    'failed',
  ]);
});

it.each([
  ['pytest', 'Exit code 1\n1 failed in 1s', 'failed'],
  ['pytest', 'Error: Command failed: pytest', 'failed'],
  ['pytest', 'Exit code 5\nno tests ran in 1s', 'empty'],
  ['pytest', 'Command timed out after 2m 0s', 'error'],
  ['pytest', '3 passed', 'error'],
  ['rm -r build', "The user doesn't want to proceed with this tool use.", 'rejected'],
  ['rm -r build', 'Permission to use Bash with command rm -r build has been denied.', 'rejected'],
  ['rm -r build', 'exec command rejected by user', 'rejected'],
  ['rm -r build', 'rm: build: Permission denied', 'error'],
])('reads what went wrong with a flagged %j from %j', (args, output, status) => {
  expect(statusOf('bash', output, { args, status: 'error' })).toBe(status);
});

it.each([
  ['python test_a.py; echo "exit: $?"', 'exit: 0', 'ok'],
  ['python test_a.py; echo $?', 'sum 3\n1', 'failed'],
  ['python test_a.py | tail; echo $?', '0', 'empty'],
])('takes the exit code that %j prints for its own', (args, stdout, status) => {
  expect(statusOf('bash', { exit_code: 0, stdout }, { args })).toBe(status);
});

it('takes no command for a passed test before it is answered', () => {
  expect(statusOf('bash', undefined, { args: 'pytest' })).toBe('empty');
});

// With a pattern that backtracks, these would not end.
it.each([
  ' ',
  '\n',
  '"',
  '\\',
  '[',
  '{"a":',
  'a.',
  '1 ',
  '.',
  '=',
  'exit ',
  'select ',
  '<<a\n',
  'npm run ',
  'F',
  '1 passed, ',
  'ok ',
  '\x1b[',
])('reads commands and outputs made of %j', (unit) => {
  const text = unit.repeat(100_000);
  for (const tool of ['bash', 'pytest', 'search', 'read_file']) {
    for (const start of ['', '["', 'exit ']) {
      expect(stateOf([{ tool, args: start + text, output: start + text }]).calls).toHaveLength(1);
    }
  }
});

it('does not blame a test for the exit code of a search after it', () => {
  expect(statusOf('bash', { exit_code: 1, stdout: '3 passed' }, { args: 'pytest && grep old src' })).toBe(
    'ok',
  );
});

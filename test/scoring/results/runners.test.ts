// runners.ndjson holds what real runners printed, with both streams in one and the folders renamed:
// pytest 9, unittest 3.11, Jest 30, Vitest 3, Mocha 12, Node 20, tsc, Go 1.26, Cargo 1.95 and Maven 3.8.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startAndEnd } from '../../../src/contract/text.js';
import { stateOf } from '../shorthand.js';

const CAPTURED = readFileSync(new URL('runners.ndjson', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** The ways in which agents' shell tools hand back one process. */
const WRAPPINGS = {
  fields: (text, code) => ({ output: { exit_code: code, stdout: text } }),
  'a Windows terminal': (text, code) => ({
    output: { exit_code: code, stdout: text.replaceAll('\n', '\r\n') },
  }),
  'Claude Code': (text, code) =>
    code ? { status: 'error', output: `Exit code ${code}\n${text}` } : { output: text },
  Responses: (text, code) => ({
    output: [{ stdout: text, stderr: '', outcome: { type: 'exit', exit_code: code } }],
  }),
  MCP: (text, code) => ({ output: { isError: code !== 0, content: [{ type: 'text', text }] } }),
  'text alone': (text) => ({ output: text }),
};

it.each(CAPTURED)('$command is $status', ({ command, exitCode, output, status }) => {
  for (const [name, wrap] of Object.entries(WRAPPINGS)) {
    const event = wrap(output, exitCode);
    // A quiet runner shows its pass by the exit code alone.
    if (command === 'mvn -q test' && !JSON.stringify(event).includes('exit_code')) continue;
    const [call] = stateOf([
      { ...event, tool: 'bash', args: { command }, output: startAndEnd(event.output) },
    ]).calls;
    expect(call.status, name).toBe(status);
  }
});

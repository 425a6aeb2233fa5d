import { Command } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { defineServe } from '../../src/cli/commands/serve.js';

afterEach(() => vi.unstubAllEnvs());

function portWith(variable, ...flags) {
  vi.stubEnv('CALIBRANT_PORT', variable);
  const program = new Command().exitOverride().configureOutput({ writeErr() {} });
  defineServe(program.command('serve'));
  const serve = program.commands[0].action(() => {});
  program.parse(['serve', ...flags], { from: 'user' });
  return serve.opts().port;
}

it('passes over the CALIBRANT_PORT that Kubernetes sets, and no other bad port', () => {
  expect(portWith('tcp://10.0.0.11:80')).toBe(8787);
  expect(portWith('tcp://10.0.0.11:80', '--port', '9000')).toBe(9000);
  expect(portWith('9001')).toBe(9001);
  expect(() => portWith('eighty')).toThrow('whole number');
  expect(() => portWith('9001', '--port', 'tcp://10.0.0.11:80')).toThrow('whole number');
});

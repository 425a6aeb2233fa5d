#!/usr/bin/env node
import { Command } from 'commander';
import { Problem } from '../contract/problem.js';
import { VERSION } from '../service/version.js';
import { refuseRepeatedFlags } from './options.js';
import { note } from './output.js';

/** Gives a command its arguments, flags and action. */
type Define = (command: Command) => void;

/** Only the command that is asked for is loaded, so that the others cost it no time. */
const COMMANDS: Record<string, [description: string, load: () => Promise<Define>]> = {
  serve: ['run the service', async () => (await import('./commands/serve.js')).defineServe],
  analyze: [
    'report and thresholds for a file, with no service and nothing stored',
    async () => (await import('./commands/analyze.js')).defineAnalyze,
  ],
  evaluate: [
    'replay a file of labelled runs in folds: what each score and gate would have done',
    async () => (await import('./commands/evaluate.js')).defineEvaluate,
  ],
  import: [
    'stream files of any size into a service',
    async () => (await import('./commands/import.js')).defineImport,
  ],
  hook: [
    'a Stop hook for Claude Code: records its run, and sends it back if it should not answer yet',
    async () => (await import('./commands/hook.js')).defineHook,
  ],
  report: ["an agent's calibration report", async () => (await import('./commands/reads.js')).defineReport],
  thresholds: [
    "an agent's thresholds and their guarantees",
    async () => (await import('./commands/reads.js')).defineThresholds,
  ],
  runs: ["list or search an agent's runs", async () => (await import('./commands/reads.js')).defineRuns],
  export: [
    "an agent's runs, events and labels, as NDJSON",
    async () => (await import('./commands/reads.js')).defineExport,
  ],
  compare: [
    'whether a release is better or worse; exits with 2 if worse',
    async () => (await import('./commands/compare.js')).defineCompare,
  ],
  settings: [
    "show an agent's settings, or change them",
    async () => (await import('./commands/settings.js')).defineSettings,
  ],
  keys: [
    'API keys; these work while the service runs',
    async () => (await import('./commands/keys.js')).defineKeys,
  ],
  backup: [
    'write the whole database to standard output',
    async () => (await import('./commands/backup.js')).defineBackup,
  ],
  restore: [
    'fill an empty database from a backup',
    async () => (await import('./commands/backup.js')).defineRestore,
  ],
};

const program = new Command('calibrant')
  .description('Confidence calibration for AI agents')
  // So that --version can also mean an agent's release after a command.
  .enablePositionalOptions()
  .version(VERSION);

const asked = process.argv.slice(2).find((word) => Object.hasOwn(COMMANDS, word));
for (const [name, [description, load]] of Object.entries(COMMANDS)) {
  const command = program.command(name).description(description);
  if (name === asked) (await load())(command);
}
refuseRepeatedFlags(program);

// As in `calibrant export finder | head`: the reader has what it wanted.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') note(`error: cannot write the output (${error.code})`);
  process.exit(error.code === 'EPIPE' ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  note(`error: ${error.message}`);
  process.exitCode = 1;
}

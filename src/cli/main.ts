#!/usr/bin/env node
import { Command } from 'commander';
import { Problem } from '../contract/problem.js';
import { VERSION } from '../service/version.js';
import { refuseRepeatedFlags } from './options.js';
import { note } from './output.js';

const COMMANDS = {
  serve: 'run the service',
  analyze: 'report and thresholds for a file, with no service and nothing stored',
  evaluate: 'replay a file of labelled runs in folds: what each score and gate would have done',
  import: 'stream files of any size into a service',
  hook: 'a Stop hook for Claude Code: records its run, and sends it back if it should not answer yet',
  report: "an agent's calibration report",
  thresholds: "an agent's thresholds and their guarantees",
  runs: "list or search an agent's runs",
  export: "an agent's runs, events and labels, as NDJSON",
  compare: 'whether a release is better or worse; exits with 2 if worse',
  settings: "show an agent's settings, or change them",
  keys: 'API keys; these work while the service runs',
  backup: 'write the whole database to standard output',
  restore: 'fill an empty database from a backup',
};

/** Each gives its command its arguments, flags and action. Only the one that is asked for is loaded. */
const DEFINITIONS: Record<keyof typeof COMMANDS, () => Promise<(command: Command) => void>> = {
  serve: async () => (await import('./commands/serve.js')).defineServe,
  analyze: async () => (await import('./commands/offline.js')).defineAnalyze,
  evaluate: async () => (await import('./commands/offline.js')).defineEvaluate,
  import: async () => (await import('./commands/import.js')).defineImport,
  hook: async () => (await import('./commands/hook.js')).defineHook,
  report: async () => (await import('./commands/reads.js')).defineReport,
  thresholds: async () => (await import('./commands/reads.js')).defineThresholds,
  runs: async () => (await import('./commands/reads.js')).defineRuns,
  export: async () => (await import('./commands/reads.js')).defineExport,
  compare: async () => (await import('./commands/reads.js')).defineCompare,
  settings: async () => (await import('./commands/settings.js')).defineSettings,
  keys: async () => (await import('./commands/keys.js')).defineKeys,
  backup: async () => (await import('./commands/backup.js')).defineBackup,
  restore: async () => (await import('./commands/backup.js')).defineRestore,
};

const program = new Command('calibrant')
  .description('Confidence calibration for AI agents')
  // So that --version can also mean an agent's release after a command.
  .enablePositionalOptions()
  .version(VERSION);

const asked = process.argv.slice(2).find((word) => Object.hasOwn(COMMANDS, word));
for (const [name, description] of Object.entries(COMMANDS)) {
  const command = program.command(name).description(description);
  if (name === asked) (await DEFINITIONS[name as keyof typeof COMMANDS]())(command);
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

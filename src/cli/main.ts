#!/usr/bin/env node
import { Command } from 'commander';
import { Problem } from '../contract/problem.js';
import { VERSION } from '../service/version.js';
import { addAnalyze } from './commands/analyze.js';
import { addBackup } from './commands/backup.js';
import { addCompare } from './commands/compare.js';
import { addEvaluate } from './commands/evaluate.js';
import { addImport } from './commands/import.js';
import { addKeys } from './commands/keys.js';
import { addReads } from './commands/reads.js';
import { addServe } from './commands/serve.js';
import { addSettings } from './commands/settings.js';
import { refuseRepeatedFlags } from './options.js';
import { note } from './output.js';

const program = new Command('calibrant')
  .description('Confidence calibration for AI agents')
  // So that --version can also mean an agent's release after a command.
  .enablePositionalOptions()
  .version(VERSION);

addServe(program);
addAnalyze(program);
addEvaluate(program);
addImport(program);
addReads(program);
addCompare(program);
addSettings(program);
addKeys(program);
addBackup(program);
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

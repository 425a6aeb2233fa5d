import type { Command } from 'commander';
import { z } from 'zod';
import { expected, name } from '../../contract/fields.js';
import { provenanceOf } from '../../contract/rules/verdict.js';
import { evaluate } from '../../evaluation/evaluate.js';
import { fileOptionsSchema } from '../../formats/options.js';
import { labelledRuns } from '../../service/offline.js';
import { type FileFlags, readAgentRuns } from '../input-file.js';
import { FILES_HELP, findInputs } from '../input-paths.js';
import { addJudgeFlags, type JudgeFlags, judgeFile, judgeOptionsOf } from '../judge.js';
import { addFlagsOf, parsedBy } from '../options.js';
import { note, print, printJson } from '../output.js';
import { setOption, settingsOf } from '../settings.js';
import { renderEvaluation } from '../terminal/evaluation.js';

type EvaluateFlags = FileFlags &
  JudgeFlags & { json?: boolean; folds: number; version?: string; set?: string[] };

const foldCount = z
  .string()
  .regex(/^(?:[2-9]|1\d|20)$/, expected('a whole number from 2 to 20'))
  .transform(Number);

export function defineEvaluate(command: Command): void {
  command
    .argument('<file...>', FILES_HELP)
    .option('--json', 'print the figures as JSON')
    .option('--folds <count>', 'how many groups the tasks are dealt into', parsedBy(foldCount), 5)
    .addOption(setOption())
    .option('--agent <name>', 'which agent, where the file has several', parsedBy(name))
    .option('--version <name>', "only this release's runs", parsedBy(name));
  addFlagsOf(command, fileOptionsSchema);
  addJudgeFlags(command);

  command.action(async (paths: string[], flags: EvaluateFlags) => {
    const [settings, judge] = [settingsOf(flags.set), judgeOptionsOf(flags)];
    const { agent, runs } = await readAgentRuns(await findInputs(paths), flags, settings);
    const chosen = runs.filter(({ version }) => version === (flags.version ?? version));
    // Only runs that another source has labelled can tell how good the judge is.
    await judgeFile(
      chosen.filter(({ labels }) => provenanceOf(labels).trusted),
      judge,
      settings,
    );
    const evaluation = evaluate(labelledRuns(chosen, settings), {
      agent,
      settings,
      folds: flags.folds,
      onFold: (fold, folds) => note(`fitting fold ${fold} of ${folds}`),
    });
    await (flags.json ? printJson(evaluation) : print(renderEvaluation(evaluation, settings.costUnit)));
  });
}

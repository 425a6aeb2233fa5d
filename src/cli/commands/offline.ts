// The commands that work on files alone, with no service.
import { writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { z } from 'zod';
import { expected, name } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import { reportQuery, thresholdsQuery } from '../../contract/queries.js';
import { provenanceOf } from '../../contract/rules/verdict.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { evaluate } from '../../evaluation/evaluate.js';
import { fileOptionsSchema } from '../../formats/options.js';
import { counted } from '../../report/present/format.js';
import { analyze, labelledRuns } from '../../service/offline.js';
import type { Standalone } from '../../web/agent-page.js';
import { type FileFlags, readAgentRuns } from '../input-file.js';
import { FILES_HELP, findInputs, isAnInput } from '../input-paths.js';
import { addJudgeFlags, type JudgeFlags, judgeFile, judgeOptionsOf } from '../judge.js';
import { addFlagsOf, parsedBy } from '../options.js';
import { note, print, printJson } from '../output.js';
import { renderEvaluation } from '../terminal/evaluation.js';
import { FULL_HELP, renderReport, renderThresholds } from '../terminal/report.js';
import { setOption, settingsOf } from './settings.js';

type OfflineFlags = FileFlags & JudgeFlags & { json?: boolean; set?: string[] };
type AnalyzeFlags = OfflineFlags & { full?: boolean; html?: string; score?: ScoreName; intent?: string };

/** From here on a fit takes long enough to say so. */
const MANY_RUNS = 2_000;

export function defineAnalyze(command: Command): void {
  command
    .argument('<file...>', FILES_HELP)
    .option('--json', 'print { report, thresholds }')
    .option('--full', FULL_HELP)
    .option('--html <file>', 'also write the report as one self-contained page')
    .addOption(setOption())
    .option('--agent <name>', 'which agent, where the file has several', parsedBy(name));
  for (const schema of [thresholdsQuery.pick({ score: true }), reportQuery, fileOptionsSchema])
    addFlagsOf(command, schema);
  addJudgeFlags(command);

  command.action(async (paths: string[], flags: AnalyzeFlags) => {
    const [settings, judge] = [settingsOf(flags.set), judgeOptionsOf(flags)];
    const files = await findInputs(paths);
    if (flags.html !== undefined && (await isAnInput(flags.html, files)))
      throw new Problem(
        400,
        `--html: ${flags.html} is an input, which the page would replace: name another file`,
      );
    const file = await readAgentRuns(files, flags, settings);
    await judgeFile(file.runs, judge, settings);
    if (file.runs.length >= MANY_RUNS) note(`scoring and fitting ${counted(file.runs.length, 'run')}`);
    const query = reportQuery.parse(flags);
    const { report, policy } = analyze(file.agent, file, query, settings);
    const { bins: _bins, binning: _binning, ...filters } = query;
    const source = {
      files: paths.map((path) => basename(resolve(path))),
      filters,
      settings: flags.set ?? [],
    };
    if (flags.html !== undefined) await writePage(flags.html, { report, policy, source });
    const thresholds = thresholdsOf(policy, flags.score ?? 'reported', flags.intent);
    if (flags.json) return printJson({ report, thresholds });
    await print(renderReport(report, flags.full));
    if (flags.score !== undefined) await print(`\n${renderThresholds(thresholds, flags.intent)}`);
    else if (report.scores.reported && report.served.score !== 'reported')
      await print("For a threshold on the agent's own confidence, add --score reported.");
  });
}

async function writePage(path: string, analysis: Standalone): Promise<void> {
  // Loaded here, so that no other command waits for the charting library.
  const { standalonePage } = await import('../../web/agent-page.js');
  await writeFile(path, standalonePage(analysis)).catch((error: NodeJS.ErrnoException) => {
    throw new Problem(
      400,
      `--html: cannot write ${path} (${error.code}): name a file in a folder that you can write to`,
    );
  });
  note(`wrote ${path}`);
}

type EvaluateFlags = OfflineFlags & { folds: number; version?: string };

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

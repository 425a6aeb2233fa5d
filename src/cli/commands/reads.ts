// The commands that are a route, for a terminal.

import type { Command } from 'commander';
import { z } from 'zod';
import { expected, name } from '../../contract/fields.js';
import type { Comparison } from '../../contract/figures.js';
import { Problem } from '../../contract/problem.js';
import { compareQuery, reportQuery, runsQuery, thresholdsQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import type { RunPage } from '../../contract/run-views.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { comparisonText, versionRows } from '../../report/present/releases.js';
import { addFlagsOf, parsedBy, type Query, queryOf } from '../options.js';
import { note, print, printableLines, printJson, write } from '../output.js';
import { addRemoteFlags, agentPath, call, callForJson, type Remote } from '../remote.js';
import { FULL_HELP, renderReport, renderRuns, renderThresholds } from '../terminal/report.js';
import { paragraph, tableLines } from '../terminal/text.js';

export function defineReport(command: Command): void {
  command.option('--full', FULL_HELP);
  defineView(command, reportQuery, async (read) => renderReport(await read<Report>(), command.opts().full));
}

export function defineThresholds(command: Command): void {
  // A reader is shown the recommended score. A script always gets the same one.
  defineView(command, thresholdsQuery, async (read, { score, intent }) => {
    const shown = score ?? (await read<Thresholds>()).recommended;
    return renderThresholds(await read<Thresholds>({ score: shown }), intent);
  });
}

export function defineRuns(command: Command): void {
  defineView(command, runsQuery, async (read) => renderRuns(await read<RunPage>({ count: 'true' })));
}

export function defineExport(command: Command): void {
  forAgent(command).option('--scores', "each run's scores, answer and findings instead").action(exportAgent);
}

export function forAgent(command: Command): Command {
  return addRemoteFlags(command.argument('<agent>', "the agent's name", parsedBy(name)));
}

type Read = <Result>(more?: Query) => Promise<Result>;

function defineView(
  command: Command,
  schema: z.ZodObject,
  render: (read: Read, query: Query) => Promise<string>,
): void {
  addFlagsOf(forAgent(command).option('--json', 'print what the route answers'), schema);
  command.action(async (agent: string, flags: Remote & Query) => {
    const query = queryOf(flags, schema);
    const read: Read = (more) =>
      callForJson(flags, { path: agentPath(agent, command.name()), query: { ...query, ...more } });
    await (flags.json ? printJson(await read()) : print(await render(read, query)));
  });
}

async function exportAgent(agent: string, flags: Remote & { scores?: boolean }): Promise<void> {
  const { body } = await call(flags, { path: agentPath(agent, flags.scores ? 'scores' : 'export') });
  try {
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? [])
      await write(printableLines(text));
  } catch (error) {
    throw new Problem(503, 'the export was cut short, so it is not whole: try again', { cause: error });
  }
}

/** Not 1, so that CI can tell a worse release from a command that failed. */
const EXIT_WORSE = 2;
const EXIT_TOO_LITTLE = 3;

const points = z.coerce.number(expected('a number of points from 0 to 100, such as 5')).min(0).max(100);

type Flags = Remote & Query & { margin?: number };

export function defineCompare(command: Command): void {
  const filters = compareQuery.omit({ base: true, candidate: true });
  forAgent(command)
    .argument('<base>', 'the version to compare with', parsedBy(name))
    .argument('<candidate>', 'the version to judge', parsedBy(name))
    .option('--margin <points>', 'pass only if it is shown to be at most this much worse', parsedBy(points))
    .option('--json', 'print what the route answers');
  addFlagsOf(command, filters).action(
    async (agent: string, base: string, candidate: string, flags: Flags) => {
      const query = { ...queryOf(flags, filters), base, candidate };
      const comparison = await callForJson<Comparison>(flags, { path: agentPath(agent, 'compare'), query });
      const table = tableLines(versionRows([comparison.base, comparison.candidate], comparison.costUnit));
      await (flags.json
        ? printJson(comparison)
        : print([...paragraph(comparisonText(comparison)), '', ...table].join('\n')));
      process.exitCode = exitCodeOf(comparison, flags.margin);
      if (process.exitCode === EXIT_TOO_LITTLE && comparison.enough)
        note(`It may be more than ${flags.margin} points worse: label more runs, or widen --margin.`);
    },
  );
}

function exitCodeOf({ enough, verdict, low }: Comparison, margin: number | undefined): number {
  const isGoodEnough = margin === undefined ? verdict !== 'worse' : 100 * (low ?? -1) >= -margin;
  if (enough && isGoodEnough) return 0;
  return verdict === 'worse' ? EXIT_WORSE : EXIT_TOO_LITTLE;
}

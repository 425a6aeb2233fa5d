// The commands that are a route, for a terminal.

import type { Command } from 'commander';
import type { z } from 'zod';
import { name } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import { reportQuery, runsQuery, thresholdsQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import type { RunPage } from '../../contract/run-views.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { addFlagsOf, parsedBy, queryOf } from '../options.js';
import { print, printableLines, printJson, write } from '../output.js';
import { addRemoteFlags, agentPath, call, callForJson, type Remote } from '../remote.js';
import { FULL_HELP, renderReport } from '../terminal/report.js';
import { renderRuns } from '../terminal/runs.js';
import { renderThresholds } from '../terminal/thresholds.js';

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

type Query = Record<string, string | undefined>;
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

// The commands that are a route, for a terminal.
import type { Command } from 'commander';
import type { z } from 'zod';
import { name } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import { reportQuery, thresholdsQuery } from '../../contract/queries.js';
import { addFlagsOf, parsedBy } from '../options.js';
import { print, printJson, write } from '../output.js';
import { addRemoteFlags, agentPath, call, callForJson, type Remote } from '../remote.js';
import { renderReport } from '../terminal/report.js';
import { renderThresholds } from '../terminal/thresholds.js';

export function addReads(program: Command): void {
  addView(forAgent(program, 'report', "an agent's calibration report"), reportQuery, renderReport);
  addView(
    forAgent(program, 'thresholds', "an agent's thresholds and their guarantees"),
    thresholdsQuery,
    renderThresholds,
  );
  forAgent(program, 'export', "an agent's runs, events and labels, as NDJSON").action(exportAgent);
}

function forAgent(program: Command, route: string, description: string): Command {
  return addRemoteFlags(
    program.command(route).description(description).argument('<agent>', "the agent's name", parsedBy(name)),
  );
}

function addView<Result>(command: Command, schema: z.ZodObject, render: (result: Result) => string): void {
  addFlagsOf(command.option('--json', 'print what the route answers'), schema);
  command.action(async (agent: string, flags: Remote & Record<string, string>) => {
    const query = Object.fromEntries(Object.keys(schema.shape).map((key) => [key, flags[key]]));
    const result = await callForJson<Result>(flags, { path: agentPath(agent, command.name()), query });
    await (flags.json ? printJson(result) : print(render(result)));
  });
}

async function exportAgent(agent: string, remote: Remote): Promise<void> {
  const { body } = await call(remote, { path: agentPath(agent, 'export') });
  try {
    for await (const chunk of body ?? []) await write(chunk);
  } catch (error) {
    throw new Problem(503, 'the export was cut short, so it is not whole: try again', { cause: error });
  }
}

import type { Command } from 'commander';
import { z } from 'zod';
import type { Comparison } from '../../contract/comparison.js';
import { expected, name } from '../../contract/fields.js';
import { compareQuery } from '../../contract/queries.js';
import { comparisonText, versionRows } from '../../report/present/releases.js';
import { addFlagsOf, parsedBy, queryOf } from '../options.js';
import { note, print, printJson } from '../output.js';
import { agentPath, callForJson, type Remote } from '../remote.js';
import { paragraph, tableLines } from '../terminal/text.js';
import { forAgent } from './reads.js';

/** Not 1, so that CI can tell a worse release from a command that failed. */
const EXIT_WORSE = 2;
const EXIT_TOO_LITTLE = 3;

const points = z.coerce.number(expected('a number of points from 0 to 100, such as 5')).min(0).max(100);

type Flags = Remote & Record<string, string | undefined> & { margin?: number };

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

import type { Command } from 'commander';
import type { Comparison } from '../../contract/comparison.js';
import { name } from '../../contract/fields.js';
import { compareQuery } from '../../contract/queries.js';
import { comparisonText, versionsTable } from '../../report/present/releases.js';
import { addFlagsOf, parsedBy, queryOf } from '../options.js';
import { print, printJson } from '../output.js';
import { agentPath, callForJson, type Remote } from '../remote.js';
import { paragraph, tableLines } from '../terminal/text.js';
import { forAgent } from './reads.js';

/** Not 1, so that CI can tell a worse release from a command that failed. */
const EXIT_WORSE = 2;

type Flags = Remote & Record<string, string | undefined>;

export function defineCompare(command: Command): void {
  const filters = compareQuery.omit({ base: true, candidate: true });
  forAgent(command)
    .argument('<base>', 'the version to compare with', parsedBy(name))
    .argument('<candidate>', 'the version to judge', parsedBy(name))
    .option('--json', 'print what the route answers');
  addFlagsOf(command, filters).action(
    async (agent: string, base: string, candidate: string, flags: Flags) => {
      const query = { ...queryOf(flags, filters), base, candidate };
      const comparison = await callForJson<Comparison>(flags, { path: agentPath(agent, 'compare'), query });
      const table = tableLines(versionsTable([comparison.base, comparison.candidate]));
      await (flags.json
        ? printJson(comparison)
        : print([...paragraph(comparisonText(comparison)), '', ...table].join('\n')));
      if (comparison.verdict === 'worse') process.exitCode = EXIT_WORSE;
    },
  );
}

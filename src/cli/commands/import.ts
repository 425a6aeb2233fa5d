import type { Command } from 'commander';
import type { Receipt } from '../../contract/assessment.js';
import { name } from '../../contract/fields.js';
import type { Policy } from '../../contract/policy.js';
import { Problem, quoted } from '../../contract/problem.js';
import { type Batch, batchesOf } from '../../formats/batches.js';
import { readFiles } from '../../formats/files.js';
import { type Refusal, withPlace } from '../../formats/items.js';
import { fileOptionsSchema } from '../../formats/options.js';
import { counted } from '../../report/present/format.js';
import { type FileFlags, noteRejected, warnOnce } from '../input-file.js';
import { FILES_HELP, findInputs } from '../input-paths.js';
import { addFlagsOf, parsedBy } from '../options.js';
import { createProgress, note, print, printJson } from '../output.js';
import { addRemoteFlags, agentPath, call, callForJson, type Remote, withRetry } from '../remote.js';

type ImportFlags = FileFlags & Remote & { json?: boolean };
type Totals = { accepted: number; duplicates: number; rejected: number };

/** With more agents than this, their fits are left to the service. */
const MOST_FITS_AWAITED = 10;

export function defineImport(command: Command): void {
  command
    .argument('<file...>', FILES_HELP)
    .option('--agent <name>', 'the agent of items that name none', parsedBy(name))
    .option('--json', 'print the counts as JSON');
  addFlagsOf(addRemoteFlags(command), fileOptionsSchema).action(importFile);
}

async function importFile(paths: string[], flags: ImportFlags): Promise<void> {
  const files = await findInputs(paths);
  // A wrong address should fail at once, not after a minute of retries.
  await call(flags, { path: '/healthz' });

  const warn = warnOnce();
  const progress = createProgress();
  const totals: Totals = { accepted: 0, duplicates: 0, rejected: 0 };
  const agents = new Set<string>();
  const reject = (refusals: Refusal[]): void => {
    noteRejected(refusals, totals.rejected);
    totals.rejected += refusals.length;
  };

  async function send({ kind, texts, places, agents: named }: Batch): Promise<void> {
    const request = {
      method: 'POST',
      path: `/v1/${kind}`,
      query: { agent: flags.agent, undated: 'true' },
      body: `[${texts.join(',')}]`,
    } as const;
    const receipt = await withRetry(() => callForJson<Receipt>(flags, request));
    const forAgent = receipt.rejected.filter(({ field }) => field === 'agent');
    if (named.size === 1 && named.has(undefined) && forAgent.length === places.length) {
      throw new Problem(422, 'the file does not say which agent it is about: give --agent NAME');
    }
    totals.accepted += receipt.accepted;
    totals.duplicates += receipt.duplicates;
    reject(receipt.rejected.map((rejection) => withPlace(rejection, places[rejection.index])));
    for (const warning of receipt.warnings) warn(warning);
    progress(() => describeTotals(totals));
  }

  // One batch is sent while the next is read. No more, since a later item may replace an earlier one's fields.
  let sending = Promise.resolve();
  for await (const batch of batchesOf(readFiles(files, flags, warn), (refusal) => reject([refusal]), warn)) {
    for (const named of batch.agents) {
      const agent = name.safeParse(named ?? flags.agent).data;
      if (agent) agents.add(agent);
    }
    await sending;
    sending = send(batch);
    // Awaited above or below. Until then a failure must not count as unhandled.
    sending.catch(() => {});
  }
  await sending;
  if (flags.agent && [...agents].some((agent) => agent !== flags.agent))
    warn('items that name their own agent keep it');

  const fitted = totals.accepted > 0 && agents.size <= MOST_FITS_AWAITED ? await fitEach(flags, agents) : [];
  if (flags.json) await printJson({ ...totals, agents: [...agents] });
  else await print([describeTotals(totals), ...fitted].join('\n'));
  if (totals.rejected > 0) process.exitCode = 1;
}

function describeTotals({ accepted, duplicates, rejected }: Totals): string {
  const [stored, refused] = [duplicates, rejected].map((count) => count.toLocaleString('en'));
  return `Imported ${counted(accepted, 'item')}; ${stored} already stored, ${refused} rejected.`;
}

/** So that the very next command sees tuned thresholds. The service would fit by itself in a moment. */
async function fitEach(remote: Remote, agents: Set<string>): Promise<string[]> {
  const lines: string[] = [];
  for (const agent of agents) {
    note(`fitting ${quoted(agent)}`);
    try {
      const { policy, labelled } = await callForJson<Policy>(remote, {
        method: 'POST',
        path: agentPath(agent, 'fit'),
      });
      lines.push(`Fitted policy ${policy} for ${quoted(agent)} on ${counted(labelled, 'labelled run')}.`);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      note(`left the fit to the service: ${error.message}`);
    }
  }
  return lines;
}

// Stores the service's judgements with their runs, as if they had been posted.

import { type Judgement, labelOf, type Run } from '../../contract/run.js';
import type { Item } from '../../formats/items.js';
import { eraseRunsById } from '../../store/maintenance/erase.js';
import { keyOf } from '../ingest/commit.js';
import type { Service } from '../service.js';

export function isFinished({ outcome, result, confidence, undated }: Run): boolean {
  return (outcome ?? result ?? confidence ?? undated) !== undefined;
}

/** That of a run which goes on is kept with its last draft. */
export async function keepJudgement(
  service: Service,
  run: Run,
  judgement: Judgement,
  finished = isFinished(run),
): Promise<void> {
  const { agent, id } = run;
  const last = run.events.at(-1);
  const item: Item = { agent, run: id, fields: {}, events: [], labels: [] };
  if (!finished && last?.draft !== undefined) item.events.push({ ...last, judgement });
  else if (finished && (!run.judgement || run.judgement.state))
    Object.assign(item, { fields: { judgement }, labels: [labelOf(judgement)] });
  else return;
  const { changes } = await service.write([item]);
  // The run was erased while the judge read it, and must not come back.
  if (changes.get(keyOf(agent, id))?.previousGeneration === null)
    await eraseRunsById(service.database, agent, [id]);
}

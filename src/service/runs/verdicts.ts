// The verdicts that people give on a run's page. A reviewer has at most one on a run, so a form that is
// sent twice, or from a page that the browser kept, does no harm.
import type { Access } from '../../contract/key.js';
import { Problem, quoted } from '../../contract/problem.js';
import { independentVerdict, lastWords, provenanceOf } from '../../contract/rules/verdict.js';
import type { Label } from '../../contract/run.js';
import { maskJson, maskText } from '../../formats/masking/mask.js';
import type { Queries } from '../../store/database.js';
import { appendLabel, erasePersonsLabels, rewriteVerdict } from '../../store/queries/labels.js';
import { type RunKey, readRun } from '../../store/queries/runs.js';
import { noteActivity } from '../backlog.js';
import type { Service } from '../service.js';

/** Who holds a key. Without one of their own, all who reach the pages are one person. */
export function holderOf({ name, id }: Access): string {
  return name || (id === undefined ? 'admin' : `key ${id}`);
}

/** The name on a reviewer's labels. It may be an address, and so be masked. */
export async function reviewerOf(service: Service, agent: string, access: Access): Promise<string> {
  return maskText(holderOf(access), (await service.redactions.get())(agent));
}

/** Puts `given` in place of the reviewer's verdict. With null, the run is as it was before they gave any. */
export async function setVerdict(
  service: Service,
  run: RunKey,
  by: string,
  given: Pick<Label, 'correct' | 'note'> | null,
): Promise<void> {
  const masked = given && maskJson(given, (await service.redactions.get())(run.agent));
  await service.database.transaction(async (queries) => {
    await erasePersonsLabels(queries, run, by);
    const labels = await readLabels(queries, run);
    if (!labels) throw new Problem(404, `agent ${quoted(run.agent)} has no run ${quoted(run.id)}`);
    if (masked) {
      const label: Label = { ...masked, source: 'human', by, at: timeAfter(labels) };
      await appendLabel(queries, run, label);
      labels.push(label);
    }
    await rewriteVerdict(queries, run, { correct: independentVerdict(labels), ...provenanceOf(labels) });
  });
  noteActivity(service.backlog, run.agent);
  service.unwatched.add(run.agent);
}

/** Now, unless another person's label came from a clock that is ahead. */
function timeAfter(labels: Label[]): string {
  const now = new Date().toISOString();
  const { at = now } = lastWords(labels).findLast(({ source }) => source === 'human') ?? {};
  return at.localeCompare(now) > 0 ? at : now;
}

/** The labels on the run itself, in order of arrival. Undefined where there is no such run. */
export async function readLabels(queries: Queries, { agent, id }: RunKey): Promise<Label[] | undefined> {
  const record = await readRun(queries, { agent, id, eventIds: [], withoutFields: true });
  if (!record?.fields) return undefined;
  const labels: Label[] = [];
  for await (const label of record.labels) if (label.event === undefined) labels.push(label);
  return labels;
}

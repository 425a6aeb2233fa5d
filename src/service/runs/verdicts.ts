// The verdicts that people give on a run's page.
import type { Label } from '../../contract/label.js';
import { Problem } from '../../contract/problem.js';
import { independentVerdict, lastWords, personsLabel } from '../../contract/rules/verdict.js';
import { quoted } from '../../contract/text.js';
import { describeRefusal } from '../../formats/items.js';
import { maskJson, maskText } from '../../formats/masking.js';
import type { Queries } from '../../store/database.js';
import { eraseHumanLabel, rewriteVerdict } from '../../store/queries/labels.js';
import { type RunKey, readRun } from '../../store/queries/runs.js';
import { noteActivity } from '../backlog.js';
import { ingest } from '../ingest/ingest.js';
import { contentOf } from '../ingest/merge.js';
import type { Service } from '../service.js';

/** `shown` is when its form was shown, in Unix milliseconds. */
export type GivenVerdict = Pick<Label, 'correct' | 'note' | 'by'> & { shown: number };

/** Stores a verdict once, however often its form is sent, and returns the label's time. */
export async function giveVerdict(
  service: Service,
  run: RunKey,
  { shown, ...given }: GivenVerdict,
): Promise<string> {
  const { queries } = service.database;
  const labels = await readLabels(queries, run);
  if (!labels) throw new Problem(404, `agent ${quoted(run.agent)} has no run ${quoted(run.id)}`);
  const kinds = (await service.redactions.get())(run.agent);
  const label = { ...maskJson(given, kinds), source: 'human' } as const;
  const isSame = (other: Label): boolean => contentOf(other) === contentOf(label);
  const last = lastWords(labels).get('human');
  const lastAt = last ? Date.parse(last.at) : 0;
  if (last && lastAt >= shown && isSame(last)) return last.at;

  // Ingest dates a label on arrival, and takes the second half of a double click for a resend. It needs
  // a time only to return to an earlier verdict, or to follow one whose clock was ahead.
  const at = labels.some(isSame) || lastAt >= Date.now() ? Math.max(Date.now(), lastAt + 1) : undefined;
  const value = { agent: run.agent, run: run.id, ...label, at };
  const [refusal] = (await ingest(service, 'labels', [{ value }])).rejected;
  if (refusal) throw new Problem(422, describeRefusal(refusal));
  return (await readLabels(queries, run))?.findLast(isSame)?.at ?? new Date().toISOString();
}

/** The name on the labels of whoever holds a key of this name. It may be an address, and so be masked. */
export async function labellerName(
  service: Service,
  agent: string,
  keyName: string | null | undefined,
): Promise<string | undefined> {
  return keyName ? maskText(keyName, (await service.redactions.get())(agent)) : undefined;
}

/** Erases the label, so that the run is as it was before, and in its queue again. Doing it twice does no harm. */
export async function undoVerdict(
  service: Service,
  run: RunKey,
  at: string,
  by: string | undefined,
): Promise<void> {
  const labels = (await readLabels(service.database.queries, run)) ?? [];
  if (personsLabel(labels, by, at) === undefined) {
    if (!labels.some((label) => label.source === 'human' && label.at === at)) return;
    throw new Problem(403, 'only whoever gave a verdict can undo it: give your own instead');
  }
  await service.database.transaction(async (queries) => {
    await eraseHumanLabel(queries, run, at, by);
    await rewriteVerdict(queries, run, independentVerdict((await readLabels(queries, run)) ?? []));
  });
  noteActivity(service.backlog, run.agent);
  service.unwatched.add(run.agent);
}

/** The labels on the run itself, in order of arrival. Undefined where there is no such run. */
export async function readLabels(queries: Queries, { agent, id }: RunKey): Promise<Label[] | undefined> {
  const record = await readRun(queries, { agent, id, eventIds: [] });
  if (!record?.fields) return undefined;
  const labels: Label[] = [];
  for await (const label of record.labels) if (label.event === undefined) labels.push(label);
  return labels;
}

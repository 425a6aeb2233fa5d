// The verdicts that people give on a run's page.
import type { Label } from '../../contract/label.js';
import { Problem } from '../../contract/problem.js';
import { humanLabelAt, independentVerdict, lastWords } from '../../contract/rules/verdict.js';
import { quoted } from '../../contract/text.js';
import { describeRefusal } from '../../formats/items.js';
import type { Queries } from '../../store/database.js';
import { eraseHumanLabel, rewriteVerdict } from '../../store/queries/labels.js';
import { type RunKey, readRun } from '../../store/queries/runs.js';
import { noteActivity } from '../backlog.js';
import { ingest } from '../ingest/ingest.js';
import type { Service } from '../service.js';

/** `shown` is when its form was shown, in Unix milliseconds. */
export type GivenVerdict = Pick<Label, 'correct' | 'note' | 'by'> & { shown: number };

/**
 * Stores a verdict once, however often its form is sent, and returns the label's time. That comes from
 * the form, so two posts that race make the same label, which ingest takes for a resend.
 */
export async function giveVerdict(
  service: Service,
  run: RunKey,
  { shown, ...given }: GivenVerdict,
): Promise<string> {
  const labels = await readLabels(service.database.queries, run);
  if (!labels) throw new Problem(404, `agent ${quoted(run.agent)} has no run ${quoted(run.id)}`);
  const last = lastWords(labels).get('human');
  const lastAt = last ? Date.parse(last.at) : 0;
  if (last && lastAt >= shown && isSame(last, given)) return last.at;

  // The newest verdict counts, so this one must follow any that came while its form was open.
  const at = new Date(Math.max(shown, lastAt + 1)).toISOString();
  const label = { agent: run.agent, run: run.id, ...given, source: 'human', at };
  const [refusal] = (await ingest(service, 'labels', [{ value: label }])).rejected;
  if (refusal) throw new Problem(422, describeRefusal(refusal));
  return at;
}

function isSame(label: Label, { correct, note, by }: Omit<GivenVerdict, 'shown'>): boolean {
  return label.correct === correct && label.note === note && label.by === by;
}

/** Erases the label, so that the run is as it was before, and in its queue again. Doing it twice does no harm. */
export async function undoVerdict(
  service: Service,
  run: RunKey,
  at: string,
  by: string | undefined,
): Promise<void> {
  const label = humanLabelAt((await readLabels(service.database.queries, run)) ?? [], at);
  if (label === undefined) return;
  if (label.by !== by)
    throw new Problem(403, 'only whoever gave a verdict can undo it: give your own instead');
  await service.database.transaction(async (queries) => {
    await eraseHumanLabel(queries, run, at);
    await rewriteVerdict(queries, run, independentVerdict((await readLabels(queries, run)) ?? []));
  });
  noteActivity(service.backlog, run.agent);
}

/** The labels on the run itself, in order of arrival. Undefined where there is no such run. */
export async function readLabels(queries: Queries, { agent, id }: RunKey): Promise<Label[] | undefined> {
  const record = await readRun(queries, { agent, id, eventIds: [] });
  if (!record?.fields) return undefined;
  const labels: Label[] = [];
  for await (const label of record.labels) if (label.event === undefined) labels.push(label);
  return labels;
}

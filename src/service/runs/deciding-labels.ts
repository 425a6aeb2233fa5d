import { giverKey } from '../../contract/rules/verdict.js';
import type { Label } from '../../contract/run.js';
import type { RunRecord } from '../../store/queries/runs.js';

/**
 * Of any number of labels, those that verdicts rest on: each giver's newest on the run and on each of
 * these events, without its note.
 */
export async function decidingLabels(
  labels: RunRecord['labels'],
  eventIds: ReadonlySet<string> = new Set(),
): Promise<Label[]> {
  const newest = new Map<string, Label>();
  for await (const { note: _, ...label } of labels) {
    if (label.event !== undefined && !eventIds.has(label.event)) continue;
    const key = `${label.event ?? ''}\n${giverKey(label)}`;
    if (label.at < (newest.get(key)?.at ?? '')) continue;
    // They stay in order of arrival, which settles a tie in time.
    newest.delete(key);
    newest.set(key, label);
  }
  return [...newest.values()];
}

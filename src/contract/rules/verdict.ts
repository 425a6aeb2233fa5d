import type { Label } from '../run.js';
import { LABEL_SOURCES, type LabelSource } from '../vocabulary.js';

export type Verdict = { correct: boolean; source: LabelSource };

/**
 * The verdict that counts, on the run or on one event: the newest word of the most trusted
 * source that gave one. `labels` are in order of arrival, which settles a tie in time.
 */
export function verdictOf(labels: readonly Label[], event?: string): Verdict | null {
  const label = countingLabel(labels, event);
  return label ? { correct: label.correct === true, source: label.source } : null;
}

/** The label that gives that verdict. */
export function countingLabel(labels: readonly Label[], event?: string): Label | undefined {
  const verdicts = lastWords(labels, event).filter(({ correct }) => correct !== null);
  for (const source of LABEL_SOURCES) {
    const label = verdicts.findLast((each) => each.source === source);
    if (label) return label;
  }
  return undefined;
}

/** Whose word a label is. Each person has their own, so that one's "could not tell" takes back no other's verdict. */
export function giverKey({ source, by = '' }: Pick<Label, 'source' | 'by'>): string {
  return source === 'human' ? `${source}\n${by}` : source;
}

/** Each giver's newest label, on the run or on one event, oldest first. */
export function lastWords(labels: readonly Label[], event?: string): Label[] {
  const byTime = labels
    .filter((label) => label.event === event)
    .sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at));
  const newest = new Map(byTime.map((label) => [giverKey(label), label]));
  return byTime.filter((label) => newest.get(giverKey(label)) === label);
}

/** The verdict that one person has on the run. */
export function personsLabel(labels: readonly Label[], by: string): Label | undefined {
  return lastWords(labels).find((label) => label.source === 'human' && label.by === by);
}

/** A person looked at the run and could not tell, and no one else could. */
export function isUndecided(labels: readonly Label[]): boolean {
  return (
    independentVerdict(labels) === null &&
    labels.some(({ source, event }) => source === 'human' && event === undefined)
  );
}

/** An agent's verdict on itself proves nothing, and unhappy users give theirs more often than happy ones. */
export function isIndependent(source: LabelSource): boolean {
  return source !== 'self' && source !== 'user';
}

/** What fits and figures may rest on. */
export function independentVerdict(labels: readonly Label[], event?: string): boolean | null {
  const verdict = verdictOf(labels, event);
  return verdict && isIndependent(verdict.source) ? verdict.correct : null;
}

/** What one source last said of the run. */
export function verdictBy(labels: readonly Label[], source: LabelSource): boolean | null {
  return verdictOf(labels.filter((label) => label.source === source))?.correct ?? null;
}

/** `trusted`: a source that is more trusted than a judge gave the verdict. `judged`: what a judge said, if one did. */
export type Provenance = { trusted: boolean; judged: boolean | null };

export function provenanceOf(labels: readonly Label[]): Provenance {
  const source = verdictOf(labels)?.source ?? 'self';
  return { trusted: source !== 'judge' && isIndependent(source), judged: verdictBy(labels, 'judge') };
}

import type { Label } from '../label.js';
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
  const newest = lastWords(labels, event);
  for (const source of LABEL_SOURCES) {
    const label = newest.get(source);
    if (label && label.correct !== null) return label;
  }
  return undefined;
}

/** Each source's newest label, on the run or on one event. */
export function lastWords(labels: readonly Label[], event?: string): Map<LabelSource, Label> {
  const newest = new Map<LabelSource, Label>();
  for (const label of labels) {
    if (label.event === event && label.at >= (newest.get(label.source)?.at ?? ''))
      newest.set(label.source, label);
  }
  return newest;
}

/** The last verdict that one person gave on the run, or the one of theirs that has this time. */
export function personsLabel(
  labels: readonly Label[],
  by: string | undefined,
  at?: string,
): Label | undefined {
  const own = labels.filter((label) => label.by === by && label.at === (at ?? label.at));
  return lastWords(own).get('human');
}

/** What fits and figures may rest on: an agent's verdict on itself proves nothing. */
export function independentVerdict(labels: readonly Label[], event?: string): boolean | null {
  const verdict = verdictOf(labels, event);
  return verdict && verdict.source !== 'self' ? verdict.correct : null;
}

/** What one source last said of the run. */
export function verdictBy(labels: readonly Label[], source: LabelSource): boolean | null {
  return verdictOf(labels.filter((label) => label.source === source))?.correct ?? null;
}

/** `trusted`: a source that is more trusted than a judge gave the verdict. `judged`: what a judge said, if one did. */
export type Provenance = { trusted: boolean; judged: boolean | null };

export function provenanceOf(labels: readonly Label[]): Provenance {
  const source = verdictOf(labels)?.source ?? 'self';
  return { trusted: source !== 'judge' && source !== 'self', judged: verdictBy(labels, 'judge') };
}

// What a run says about the gates that it met.
import type { RunFields } from '../run.js';

export type Obedience = Pick<RunFields, 'policy' | 'control' | 'gated' | 'outcome'>;

/**
 * A run that was stopped or handed over has no outcome of its own: a label judges whoever took it
 * over. No score gate stops a control run, so however that ends is what happens without them.
 */
export function wasCutShort({ outcome, control }: Obedience): boolean {
  return outcome === 'stopped' && !control;
}

/** A control run, or one that names no policy. That is settled before it has a score, so such runs are a random sample. */
export function isUngated({ policy, control }: Obedience): boolean {
  return control === true || policy === undefined;
}

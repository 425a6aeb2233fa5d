import type { Observation } from './call.js';
import type { Subject } from './targets.js';

/** What the run's successful calls add up to. Every figure only ever rises. */
export interface Support {
  /** The strength of the best-attested subject, or of the best call that named none. */
  strongest: number;
  /** The most tools that agree on one subject. */
  mostTools: number;
}

/** Tools that agree are not independent witnesses, so they get this share of what independent ones would. */
const INDEPENDENCE = 0.6;
/** Short of certainty, so that agreement can always add something. */
const SUREST = 0.98;
const MOST_WITNESSES = 8;

function strengthOf({ witnesses }: Subject): number {
  let best = 0;
  let allWrong = 1;
  for (const { score } of witnesses) {
    best = Math.max(best, score);
    allWrong *= 1 - score;
  }
  return best + INDEPENDENCE * (1 - allWrong - best);
}

/** Says whether this tool is a new witness to a subject that another already gave. */
function attest(support: Support, subject: Subject, { tool, kind }: Observation, score: number): boolean {
  const { witnesses } = subject;
  const own = witnesses.find((witness) => witness.tool === tool && witness.kind === kind);
  if (own) own.score = Math.max(own.score, score);
  else if (witnesses.length < MOST_WITNESSES) witnesses.push({ tool, kind, score });
  support.strongest = Math.max(support.strongest, strengthOf(subject));
  support.mostTools = Math.max(support.mostTools, witnesses.length);
  return !own && witnesses.length > 1;
}

/** Adds a successful call, and says whether it converged with another tool. */
export function addSupport(support: Support, call: Observation, callScore: number): boolean {
  const score = callScore * SUREST;
  support.strongest = Math.max(support.strongest, score);
  let converged = call.target ? attest(support, call.target.subject, call, score) : false;
  for (const hit of call.hits) converged = attest(support, hit.subject, call, score) || converged;
  return converged;
}

import { hasArguments } from '../calls/arguments.js';
import type { Observation } from '../calls/call.js';
import { AGREEING, MOST_SOURCES, SUREST, UNRELATED } from '../parameters.js';
import { extend, meanOf, type Series, startSeries } from '../series.js';
import type { Subject } from '../targets/targets.js';

/** A call's score, and what the call was about: its subject, else its signature. */
interface Claim {
  about: Subject | number | undefined;
  score: number;
}

/** What the run's successful calls add up to. */
export interface Support {
  /** The strength of the best-attested subject. */
  strongest: number;
  /** The most tools that agree on one subject. */
  mostTools: number;
  /** The two best calls about different things. A third adds nothing, since length is not evidence. */
  best: Claim;
  runnerUp: Claim;
  /** Confidences posted with no call to speak of. Each revises the last, so they are not added up. */
  opinions: Series;
}

export function startSupport(): Support {
  const none = { about: undefined, score: 0 };
  return { strongest: 0, mostTools: 0, best: none, runnerUp: none, opinions: startSeries() };
}

function strengthOf({ sources }: Subject): number {
  let best = 0;
  let allWrong = 1;
  for (const { score } of sources) {
    best = Math.max(best, score);
    allWrong *= 1 - score;
  }
  return best + AGREEING * (1 - allWrong - best);
}

/** Says whether this tool is a new source to a subject that another already gave. */
function attest(support: Support, subject: Subject, { tool, kind }: Observation, score: number): boolean {
  const { sources } = subject;
  const own = sources.find((source) => source.tool === tool && source.kind === kind);
  if (own) own.score = Math.max(own.score, score);
  else if (sources.length < MOST_SOURCES) sources.push({ tool, kind, score });
  support.strongest = Math.max(support.strongest, strengthOf(subject));
  support.mostTools = Math.max(support.mostTools, sources.length);
  return !own && sources.length > 1;
}

function rank(support: Support, claim: Claim): void {
  const { best, runnerUp } = support;
  if (claim.score > best.score) {
    if (claim.about !== best.about) support.runnerUp = best;
    support.best = claim;
  } else if (claim.about !== best.about && claim.score > runnerUp.score) {
    support.runnerUp = claim;
  }
}

function isOpinion({ event, kind, target, hits }: Observation): boolean {
  return (
    event.confidence !== undefined &&
    kind === 'other' &&
    !target &&
    hits.length === 0 &&
    !hasArguments(event.args)
  );
}

/** Adds a successful call, and says whether it converged with another tool. */
export function addSupport(support: Support, call: Observation, weight: number): boolean {
  if (isOpinion(call)) {
    extend(support.opinions, weight);
    return false;
  }
  const score = Math.min(weight, SUREST);
  rank(support, { about: call.target?.subject ?? call.signature, score });
  let converged = call.target ? attest(support, call.target.subject, call, score) : false;
  // A listing holds whatever is there, so it is evidence for none of it.
  if (call.kind === 'discovery') return converged;
  for (const hit of call.hits) converged = attest(support, hit.subject, call, score) || converged;
  return converged;
}

/** The best case that the run's calls can make, from 0 to 1. */
export function supportOf({ strongest, best, runnerUp }: Support): number {
  return Math.max(strongest, best.score + UNRELATED * runnerUp.score * (1 - best.score));
}

/** What the bare confidences come to: halfway between their mean and the latest. */
export function opinionOf({ opinions }: Support): number {
  return ((meanOf(opinions) ?? 0) + opinions.last) / 2;
}

import type { EventKind } from '../../contract/vocabulary.js';
import { BROAD, READ, RELEVANT } from '../parameters.js';
import type { Relevance } from '../targets/relevance.js';
import { type Observation, type Rating, type ScoredCall, showsNothing } from './call.js';
import { isCheck } from './kinds.js';

const SUCCESS: Record<EventKind, Rating> = {
  search: { score: 0.6, reason: 'the search found something' },
  read: { score: 0.55, reason: 'read something' },
  references: { score: 0.8, reason: 'found references' },
  discovery: { score: 0.5, reason: 'looked around' },
  edit: { score: 0.6, reason: 'made a change' },
  action: { score: 0.6, reason: 'took an action' },
  test: { score: 0.95, reason: 'the test passed' },
  build: { score: 0.95, reason: 'the build passed' },
  review: { score: 0.95, reason: 'the review passed' },
  shell: { score: 0.55, reason: 'the command succeeded' },
  other: { score: 0.55, reason: 'the call succeeded' },
};

/** Such as a closing `submit`, which must not carry a run whose other calls all failed. */
const BARE_CALL: Rating = { score: 0.45, reason: 'the call showed no result' };

function rateSearch(matches: number): Rating {
  const found = `found ${matches} ${matches === 1 ? 'match' : 'matches'}`;
  if (matches <= 3) return { score: 0.6, reason: found };
  if (matches <= 10) return { score: 0.8, reason: found };
  if (matches <= BROAD) return { score: 0.6, reason: `${found}, which is broad` };
  return { score: 0.4, reason: `${found}, too many to point anywhere` };
}

function rateSuccess(call: Observation): Rating {
  const { kind, matches, command } = call;
  // The rows of a query are its answer, however many there are.
  if (command?.isSql && (matches ?? 0) > BROAD) return SUCCESS[kind];
  if (matches !== undefined && (kind === 'search' || (kind === 'references' && matches > BROAD))) {
    return rateSearch(matches);
  }
  return kind === 'other' && showsNothing(call) ? BARE_CALL : SUCCESS[kind];
}

function rateOutcome(call: Observation): Rating {
  const { kind, status, unfinished } = call;
  if (unfinished === 'called off')
    return { score: 0.1, reason: 'was called off, which says nothing either way' };
  if (unfinished) return { ...BARE_CALL, reason: 'was started, and has not been seen to end' };
  switch (status) {
    case 'empty':
      if (kind === 'test') return { score: 0.1, reason: 'nothing shows that a test ran and passed' };
      return { score: kind === 'references' ? 0.3 : 0.1, reason: 'found nothing' };
    case 'failed':
      return { score: 0.25, reason: `the ${isCheck(kind) ? kind : 'call'} failed` };
    case 'error':
      return { score: 0.1, reason: 'ended in an error, with no result' };
    case 'rejected':
      return { score: 0.1, reason: 'was not allowed to run, which says nothing either way' };
    case 'ok':
      return rateSuccess(call);
  }
}

/** Never falls as either input rises. */
function weighRead(start: number, relevance: number): number {
  const unrelated = Math.min(start, READ.unrelatedCeiling);
  const located = Math.max(start, READ.locatedFloor);
  const share = Math.min(1, Math.max(0, (relevance - READ.slide.from) / (READ.slide.to - READ.slide.from)));
  return share * located + (1 - share) * unrelated;
}

/** A call starts from its confidence, else from its kind, status and matches. Relevance then moves it. */
export function rateCall(call: Observation, related: Relevance | undefined): Rating {
  const { confidence, relevance, recovery } = call.event;
  const outcome = rateOutcome(call);
  const start = confidence ?? outcome.score;
  if (recovery && call.status !== 'ok')
    return {
      score: Math.min(start, outcome.score),
      reason: `the recovery gained nothing: ${outcome.reason}`,
    };
  if (related)
    return {
      score: weighRead(start, related.relevance),
      reason: related.reason,
      relevance: related.relevance,
    };
  if (relevance !== undefined && relevance < RELEVANT) {
    const reason = `${outcome.reason}, but was posted as ${relevance} relevant`;
    return { score: start * (1 - RELEVANT + relevance), reason };
  }
  if (confidence === undefined) return outcome;
  const posted = `posted with a confidence of ${confidence}`;
  return { score: start, reason: outcome === BARE_CALL ? posted : `${outcome.reason}; ${posted}` };
}

/**
 * What a successful call lends to the run's case: its score, with one exception. A record is fetched by a key
 * that often comes from a conversation that we do not see, and that the record exists confirms the key.
 */
export function weightOf({ event, target }: Observation, { kind, score, relevance }: ScoredCall): number {
  const unrelated = kind === 'read' && relevance === 0 && event.relevance === undefined;
  return unrelated && !target?.name.extension ? score * READ.recordCredit : score;
}

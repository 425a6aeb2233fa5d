import type { Call } from '../contract/assessment.js';
import type { RunEvent } from '../contract/event.js';
import type { Settings } from '../contract/settings.js';
import type { EventKind, EventStatus } from '../contract/vocabulary.js';
import { nameInArguments } from './arguments.js';
import { combine, fingerprint } from './fingerprint.js';
import { isCheck, isFinder, kindOfTool } from './kinds.js';
import { type Target, type Targets, targetNamed } from './targets.js';

/** What a fold keeps of each event. */
export interface ScoredCall extends Call {
  /** Null for an event that carries only a confidence. */
  tool: string | null;
  kind: EventKind;
  status: EventStatus;
  /** As posted. */
  confidence: number | null;
  /** From 0 to 1: as posted, else inferred for a read, else null. */
  relevance: number | null;
  /** How many things it found, where it says. */
  matches: number | null;
  cost: number;
  stage: string | null;
  recovery: boolean;
  baseline: boolean;
  /** The same call again, with the same result and nothing changed between. */
  repeated: boolean;
  /** It succeeded, and brought something that the run did not have. */
  novel: boolean;
  /** It agreed with another tool on a subject. */
  converged: boolean;
}

/** An event with its defaults filled in and its names resolved. It lives for one step of the fold. */
export interface Observation {
  event: RunEvent;
  tool: string;
  kind: EventKind;
  status: EventStatus;
  matches: number | undefined;
  /** The posted target, else the one that the arguments name. */
  target: Target | undefined;
  hits: Target[];
  /** Equal for calls with the same tool, arguments and target. */
  signature: number;
}

function statusOf({ status = 'ok', matches }: RunEvent, kind: EventKind): EventStatus {
  // A check that finds no faults has passed.
  return status === 'ok' && matches === 0 && !isCheck(kind) ? 'empty' : status;
}

export function observe(event: RunEvent, targets: Targets, toolKinds: Settings['toolKinds']): Observation {
  const tool = event.tool ?? '';
  const kind = event.kind ?? kindOfTool(tool, toolKinds);
  const name = event.target || nameInArguments(event.args, isFinder(kind));
  const target = name ? targetNamed(targets, name) : undefined;
  const matches = event.matches ?? event.hits?.length;
  const foundNothing = isFinder(kind) && matches === 0 && (event.status ?? 'ok') === 'ok';
  const status = foundNothing ? 'empty' : statusOf(event, kind);
  const hits = status === 'ok' && event.hits ? event.hits.map((hit) => targetNamed(targets, hit)) : [];
  const asked = combine(fingerprint(event.args), event.target ? fingerprint(target?.text) : 0);
  return { event, tool, kind, status, matches, target, hits, signature: combine(fingerprint(tool), asked) };
}

/** Whether a call went wrong, as opposed to working and finding nothing. */
export function wentWrong(status: EventStatus): boolean {
  return status === 'failed' || status === 'error' || status === 'rejected';
}

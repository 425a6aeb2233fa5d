// What a run has done that it cannot take back, and what it tried to.
import { describeCall, type Failure } from '../failures/failure.js';
import { startOf } from './arguments.js';
import type { Observation } from './call.js';
import { combine, fingerprint } from './fingerprint.js';
import { hidesPassword } from './repeats.js';

/** `mended`: its tool has since worked on another target, which may be the right one or a second one. */
export type FailedAction = Failure & { denied: boolean; target: string | undefined; mended?: true };

export interface ActionLog {
  /** By `requestOf`, oldest first. */
  done: Map<number, { call: string; signature: number; turn: number }>;
  denied: Set<number>;
  /** By tool: its latest try in this turn, if that went wrong. */
  failed: Map<string, FailedAction>;
  /** The first action that was done twice in one turn. */
  duplicate: string | undefined;
}

const CALL_CHARACTERS = 160;

export function startActionLog(): ActionLog {
  return { done: new Map(), denied: new Set(), failed: new Map(), duplicate: undefined };
}

/** A proposed call has no `target` yet, so this is less than its signature. */
function requestOf({ tool, request }: Observation): number {
  return combine(fingerprint(tool), fingerprint(request));
}

export function logAction(
  log: ActionLog,
  call: Observation,
  failure: Failure | undefined,
  turn: number,
): void {
  const { tool, status, signature, event } = call;
  const [request, target] = [requestOf(call), call.target?.text];
  const earlier = log.done.get(request);
  if (failure) {
    if (status === 'rejected') log.denied.add(request);
    // A repeat that was refused leaves the first one done.
    if (earlier?.turn !== turn) log.failed.set(tool, { ...failure, denied: status === 'rejected', target });
    return;
  }
  const failed = log.failed.get(tool);
  if (failed?.target && target && failed.target !== target) failed.mended = true;
  else log.failed.delete(tool);

  const described = startOf(describeCall(call), CALL_CHARACTERS);
  const isComparable = (event.args ?? event.target) !== undefined && !hidesPassword(call);
  if (earlier?.signature === signature && earlier.turn === turn && isComparable && !event.approved)
    log.duplicate ??= described;
  log.done.set(request, { call: described, signature, turn });
}

/** Whether the same action was done or denied before. */
export function wasSettled({ done, denied }: ActionLog, call: Observation): boolean {
  return done.has(requestOf(call)) || denied.has(requestOf(call));
}

import type { Assessment } from '../contract/assessment.js';
import type { RecordedDecision } from '../contract/decisions.js';
import type { PostedEvent, RunEvent } from '../contract/event.js';
import { LIMITS } from '../contract/limits.js';
import type { Policy } from '../contract/policy.js';
import { saysSomething } from '../contract/rules/events.js';
import type { RunFields } from '../contract/run.js';
import { mergeSignals, TOO_MANY_SIGNALS } from '../contract/signals.js';
import { mergeTurns, TOO_MANY_TURNS } from '../contract/turns.js';
import { SCORE_NAMES } from '../contract/vocabulary.js';
import { stampOf } from '../decision/control.js';
import { decide, decideNext, decideStep } from '../decision/decide.js';
import { assessedCall } from '../scoring/calls/call.js';
import { addEvent, failureOf, type RunState, startRunState } from '../scoring/run-state.js';
import { type Alert, describeError } from './alerts.js';
import { type Cleaner, type CleanRun, storedEvent, storedFields } from './clean.js';
import { now } from './clock.js';
import type { Client, Run, ToolCall } from './types.js';
import { type Ended, watch } from './watch.js';

/** What a run needs of its client. */
export type Host = {
  agent: string;
  timeTools: boolean;
  clean: Cleaner;
  alert: Alert;
  policy: () => Policy;
  post: (run: object) => void;
  label: Client['label'];
};

/** The key of what a run holds, for `choose`. A WeakMap would do, but makes the garbage collector keep each run's state longer. */
export const HELD = Symbol('held');

export type HeldRun = Run & { [HELD]: () => { state: RunState; fields: RunFields; events: number } };

export function startRun(host: Host, given: CleanRun, gated: boolean): Run {
  const { agent, clean, alert } = host;
  const policy = host.policy();
  const { id = crypto.randomUUID(), ...described } = given;
  const task = described.task ?? id;
  const stamp = gated ? stampOf({ ...described, agent, id }, policy) : undefined;
  const control = stamp?.control ?? described.control ?? false;
  const sent: RunFields = { at: now(), ...described, ...stamp };
  const fields = storedFields(sent);
  const state = startRunState(fields, policy.settings.toolKinds);
  let events = 0;
  let recovering = false;
  let halted = false;
  let finished = false;
  host.post({ agent, id, ...sent });

  function update(changes: RunFields): void {
    mergeFields(sent, changes, (message) => alert('invalid', message));
    mergeFields(fields, storedFields(changes), () => {});
  }

  function record(call: ToolCall): void {
    const event = clean.event(call);
    if (saysSomething(event)) append(event);
    else alert('invalid', 'a call was not recorded: it needs "tool" or "confidence"', [event]);
  }

  function append(event: PostedEvent): void {
    const seq = ++events;
    if (recovering) event.recovery ??= true;
    event.seq = seq;
    event.id ??= `${seq}`;
    event.at ??= now();
    addEvent(state, storedEvent(event) as RunEvent);
    halted = false;
    // A confidence or a result given to `answer` was about the run as it stood then.
    if (!finished) sent.confidence = sent.result = fields.confidence = fields.result = undefined;
    if (seq > LIMITS.runEvents) alert('dropped', 'a call was dropped: its run is full', [event]);
    else host.post({ agent, id, events: [event] });
  }

  /** A run that only records obeys nothing, so what it was told is of no account. */
  function noteDecision(decision: Omit<RecordedDecision, 'after'>): void {
    if (!gated || (sent.decisions?.length ?? 0) >= LIMITS.runDecisions) return;
    sent.decisions = [...(sent.decisions ?? []), { after: events, ...decision }];
    host.post({ agent, id, decisions: sent.decisions });
  }

  const run: HeldRun = {
    id,
    control,
    record,
    tool:
      (name, work, describe) =>
      (...args) =>
        watch(
          () => work(...args),
          (ended) => record(callOf(host, name, args, ended, describe)),
        ),
    turn(role, text, after = events) {
      const [turn] = clean.run({ turns: [{ role, text, after }] }).turns ?? [];
      if (!turn) return;
      // With any like it, or the service would take it for a resend.
      const alike = sent.turns?.filter(
        (other) => other.after === after && other.role === role && other.text === turn.text,
      );
      const turns = [...(alike ?? []), turn];
      update({ turns });
      host.post({ agent, id, turns });
    },
    next() {
      const next = decideNext(policy, state, fields);
      if (next !== 'continue' && !halted) noteDecision({ question: 'next', action: next });
      halted = gated && next !== 'continue';
      return next;
    },
    answer(given) {
      const said = clean.run(typeof given === 'object' ? given : { confidence: given });
      update(said);
      // As an event, since recovery will replace the run's own fields.
      if (said.result !== undefined) {
        const { confidence, signals } = fields;
        append({ draft: said.result, runConfidence: confidence, signals });
        update({ result: said.result, confidence });
      }
      const { answer, decidedBy, gate } = decideStep(policy, state, fields);
      const known = (['result', 'signals'] as const).filter((field) => fields[field] !== undefined);
      noteDecision({
        question: 'answer',
        action: answer,
        decidedBy,
        gate,
        confidence: fields.confidence,
        known,
      });
      // How the task then ends is up to whoever takes it over, and says nothing of this run.
      halted = gated && answer === 'escalate' && SCORE_NAMES.some((score) => score === decidedBy);
      recovering ||= gated && answer === 'recover';
      return answer;
    },
    assess(): Assessment {
      const calls = state.calls.map(assessedCall);
      return { agent, run: id, policy: policy.policy, control, ...decide(policy, state, fields), calls };
    },
    finish(ending) {
      update({ ...(halted && { outcome: 'stopped' }), ...clean.run(ending) });
      finished = true;
      // Whole again, in case a full queue dropped the start.
      host.post({ agent, id, ...sent });
    },
    label: (correct, options) => host.label(id, correct, options),
    retry() {
      if (!finished) run.finish(halted ? {} : { outcome: 'failure' });
      const { at: _, ...lasting } = described;
      const attempt = (described.attempt ?? 1) + 1;
      const previousFailure = failureOf(state) ?? undefined;
      return startRun(host, { ...lasting, task, attempt, previousFailure, ...(gated && { control }) }, gated);
    },
    [HELD]: () => ({ state, fields, events }),
  };
  return run;
}

function mergeFields(held: RunFields, changes: RunFields, onFull: (message: string) => void): void {
  const signals =
    changes.signals && mergeSignals(held.signals, changes.signals, () => onFull(TOO_MANY_SIGNALS));
  const turns = changes.turns && mergeTurns(held.turns, changes.turns, () => onFull(TOO_MANY_TURNS));
  Object.assign(held, changes, signals && { signals }, turns && { turns });
}

/** The event for a wrapped tool's call: what was seen, overlaid with what `describe` says of it. */
function callOf(host: Host, tool: string, args: unknown[], ended: Ended, describe: unknown): ToolCall {
  const cost = host.timeTools ? ended.seconds : undefined;
  const asked = { tool, args: args.length > 1 ? args : args[0], cost };
  const fixed = typeof describe === 'object' ? describe : undefined;
  if ('error' in ended) return { ...asked, ...fixed, status: 'error', output: ended.error };

  const { result } = ended;
  const seen = {
    ...asked,
    output: result,
    matches: Array.isArray(result) ? result.length : undefined,
    ...fixed,
  };
  try {
    return typeof describe === 'function' ? { ...seen, ...describe(result, ...args) } : seen;
  } catch (error) {
    host.alert('invalid', `describing a call of ${tool} failed: ${describeError(error)}`);
    return seen;
  }
}

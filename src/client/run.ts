import type { Assessment } from '../contract/assessment.js';
import { LIMITS } from '../contract/limits.js';
import type { Policy } from '../contract/policy.js';
import { saysSomething } from '../contract/rules/events.js';
import type {
  Judgement,
  PostedEvent,
  Proposal,
  RecordedDecision,
  RunEvent,
  RunFields,
} from '../contract/run.js';
import { mergeSignals, TOO_MANY_SIGNALS } from '../contract/signals.js';
import { mergeTurns, TOO_MANY_TURNS } from '../contract/turns.js';
import { SCORE_NAMES } from '../contract/vocabulary.js';
import { stampOf } from '../decision/control.js';
import { decide, decideNext, decideProposal, decideStep, needsJudge } from '../decision/decide.js';
import { assessedCall } from '../scoring/calls/call.js';
import {
  addEvent,
  beginTurn,
  failureOf,
  type RunState,
  reachTurns,
  startRunState,
} from '../scoring/run-state.js';
import { type Cleaner, type CleanRun, storedEvent, storedFields } from './clean.js';
import { type Alert, describeError } from './errors.js';
import type { Answer, Client, Run, SavedRun, ToolCall } from './types.js';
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
  /** Undefined where the judge gave no answer. */
  judge: (run: object) => Promise<Judgement | undefined>;
};

/** The key of what a run holds, for `choose`. A WeakMap would do, but makes the garbage collector keep each run's state longer. */
export const HELD = Symbol('held');

export type HeldRun = Run & { [HELD]: () => { state: RunState; fields: RunFields; policy: Policy } };

/** All that a run knows, as JSON. Its state is worked out again from this. */
type Saved = {
  agent: string;
  id: string;
  gated: boolean;
  /** What it was started with, which a retry takes over. */
  described: CleanRun;
  sent: RunFields;
  events: PostedEvent[];
  recovering?: boolean;
  halted?: boolean;
  finished?: boolean;
};

export function startRun(host: Host, given: CleanRun, gated: boolean): Run {
  const { agent } = host;
  const { id = crypto.randomUUID(), ...described } = given;
  const stamp = gated ? stampOf({ ...described, agent, id }, host.policy()) : undefined;
  const sent: RunFields = { at: now(), ...described, ...stamp };
  host.post({ agent, id, ...sent });
  return openRun(host, { agent, id, gated, described, sent, events: [] }, '');
}

export function resumeRun(host: Host, given: SavedRun): Run {
  const saved = structuredClone(given) as Saved | undefined;
  if (saved?.agent !== host.agent || !saved.sent || !Array.isArray(saved.events))
    throw new TypeError(`resume takes what run.save() gave, for a run of the agent "${host.agent}"`);
  // One saved run may be resumed twice, as when a request is retried. Neither's calls may pass for resends.
  return openRun(host, saved, `.${crypto.randomUUID().slice(0, 8)}`);
}

function openRun(host: Host, saved: Saved, idSuffix: string): Run {
  const { clean, alert } = host;
  const { agent, id, gated, described, sent, events } = saved;
  const policy = host.policy();
  const control = sent.control ?? false;
  const fields = storedFields(sent);
  const state = startRunState(fields, policy.settings.toolKinds);
  for (const event of events) addEvent(state, storedEvent(event) as RunEvent);
  reachTurns(state);

  function update(changes: RunFields): void {
    mergeFields(sent, changes, (message) => alert('invalid', message));
    mergeFields(fields, storedFields(changes), () => {});
  }

  /** What was given to `answer` was about the run as it stood then. */
  function goOn(): void {
    saved.halted = false;
    if (saved.finished) return;
    for (const held of [sent, fields]) held.confidence = held.result = held.judgement = undefined;
  }

  function record(call: ToolCall): void {
    const event = clean.event(call);
    if (event.approved === false) event.status ??= 'rejected';
    if (saysSomething(event)) append(event);
    else alert('invalid', 'a call was not recorded: it needs "tool" or "confidence"', [event]);
    if (event.approved !== undefined && event.id !== undefined)
      host.label(id, event.approved, { event: event.id, source: 'human' });
  }

  function append(event: PostedEvent): void {
    if (saved.recovering) event.recovery ??= true;
    event.seq = state.events + 1;
    event.id ??= `${event.seq}${idSuffix}`;
    event.at ??= now();
    addEvent(state, storedEvent(event) as RunEvent);
    goOn();
    if (event.seq > LIMITS.runEvents) alert('dropped', 'a call was dropped: its run is full', [event]);
    else {
      events.push(event);
      host.post({ agent, id, events: [event] });
    }
  }

  /** A run that only records obeys nothing, so what it was told is of no account. */
  function noteDecision(decision: Omit<RecordedDecision, 'after'>): void {
    if (!gated || (sent.decisions?.length ?? 0) >= LIMITS.runDecisions) return;
    sent.decisions = [...(sent.decisions ?? []), { after: state.events, ...decision }];
    host.post({ agent, id, decisions: sent.decisions });
  }

  function answer({ result, judgement, ...said }: CleanRun): Assessment['answer'] {
    update(said);
    if (result === undefined) update(judgement ? { judgement } : {});
    else {
      // As an event, since recovery will replace the run's own fields.
      const { confidence, signals } = fields;
      append({ draft: result, runConfidence: confidence, signals, judgement });
      update({ result, confidence });
    }
    const { answer: action, decidedBy, gate } = decideStep(policy, state, fields);
    const given = { ...fields, judgement: fields.judgement ?? state.judgement };
    const known = (['result', 'signals', 'judgement'] as const).filter((field) => given[field] !== undefined);
    const decision = { action, decidedBy, gate, confidence: given.confidence, known };
    if (decidedBy !== 'question') noteDecision({ question: 'answer', ...decision });
    // How the task then ends is up to whoever takes it over, and says nothing of this run.
    saved.halted = gated && action === 'escalate' && SCORE_NAMES.some((score) => score === decidedBy);
    saved.recovering ||= gated && action === 'recover';
    return action;
  }

  function cleanAnswer(given: number | Answer | undefined): CleanRun {
    return clean.run(typeof given === 'object' ? given : { confidence: given });
  }

  function cleanProposal(given: Proposal): Proposal {
    const { tool = '', args, kind } = storedEvent(clean.event(given));
    return { tool, args, kind };
  }

  async function askJudge(asked: CleanRun & { proposed?: Proposal }): Promise<Judgement | undefined> {
    if (!needsJudge(policy, state, { ...fields, ...asked })) return undefined;
    return host.judge({ agent, id, ...sent, judgement: undefined, ...asked, events });
  }

  async function judge(given?: number | Answer | { proposed: Proposal }): Promise<string> {
    if (given && typeof given === 'object' && 'proposed' in given) {
      const proposed = cleanProposal(given.proposed);
      return decideProposal(policy, state, proposed, { control, judgement: await askJudge({ proposed }) });
    }
    const said = cleanAnswer(given);
    return answer({ ...said, judgement: (await askJudge(said)) ?? said.judgement });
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
    turn(role, text, after = state.events) {
      const [turn] = clean.run({ turns: [{ role, text, after }] }).turns ?? [];
      if (!turn) return;
      // With any like it, or the service would take it for a resend.
      const alike = sent.turns?.filter(
        (other) => other.after === after && other.role === role && other.text === turn.text,
      );
      const turns = [...(alike ?? []), turn];
      update({ turns });
      host.post({ agent, id, turns });
      if (role !== 'user') return;
      beginTurn(state);
      goOn();
      saved.recovering = false;
    },
    next() {
      const next = decideNext(policy, state, fields);
      if (next !== 'continue' && !saved.halted) noteDecision({ question: 'next', action: next });
      saved.halted = gated && next !== 'continue';
      return next;
    },
    answer: (given) => answer(cleanAnswer(given)),
    propose: (call) => decideProposal(policy, state, cleanProposal(call), {}),
    judge: judge as Run['judge'],
    assess(): Assessment {
      const calls = state.calls.map(assessedCall);
      return { agent, run: id, policy: policy.policy, control, ...decide(policy, state, fields), calls };
    },
    finish(ending) {
      update({ ...(saved.halted && { outcome: 'stopped' }), ...clean.run(ending) });
      saved.finished = true;
      // Whole again, in case a full queue dropped the start.
      host.post({ agent, id, ...sent });
    },
    label: (correct, options) => host.label(id, correct, options),
    retry() {
      if (!saved.finished) run.finish(saved.halted ? {} : { outcome: 'failure' });
      const { at: _, task = id, ...lasting } = described;
      const attempt = (described.attempt ?? 1) + 1;
      const previousFailure = failureOf(state) ?? undefined;
      return startRun(host, { ...lasting, task, attempt, previousFailure, ...(gated && { control }) }, gated);
    },
    save: () => JSON.parse(JSON.stringify(saved)),
    [HELD]: () => ({ state, fields, policy }),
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

let latest = { milliseconds: 0, text: '' };

/** The time as ISO 8601. Writing it out is slow, so it is done once a millisecond at most. */
export function now(): string {
  const milliseconds = Date.now();
  if (milliseconds !== latest.milliseconds)
    latest = { milliseconds, text: new Date(milliseconds).toISOString() };
  return latest.text;
}

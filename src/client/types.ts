// The client's public interface.
import type { Assessment } from '../contract/assessment.js';
import type { Choice } from '../contract/choice.js';
import type { PostedEvent, PostedLabel, Proposal, RunFields } from '../contract/run.js';
import type { Thresholds } from '../contract/thresholds.js';
import type { Turn } from '../contract/turns.js';
import type { ScoreName } from '../contract/vocabulary.js';
import type { ClientError } from './errors.js';

export interface ClientOptions {
  /** The name that this agent's runs are calibrated under. */
  agent: string;
  /** Default: `CALIBRANT_URL`, else `http://127.0.0.1:8787`. */
  url?: string;
  /** An API key. Default: `CALIBRANT_KEY`. */
  key?: string;
  /** The agent's release or model. It is stamped on each run, and chooses the policy. */
  version?: string;
  /** Default: `production`. Runs in `test` are never fitted on. */
  environment?: string;
  /** Called on all free text, keys included, before it is scored or sent. `key` is the field or property that holds it. */
  redact?: (text: string, key: string) => string;
  /** Told of everything that goes wrong. Default: one console warning of each kind. */
  onError?: (error: ClientError) => void;
  /** Whether a wrapped tool's `cost` is the seconds that it took. By default it is 1, as an imported call's is. */
  timeTools?: boolean;
  /** The longest wait for a request, in milliseconds, and the default for `flush` and `close`. Default: 5,000. */
  timeout?: number;
  /** How much longer `judge` waits, in milliseconds. Keep it at the service's `--judge-timeout`. Default: 20,000. */
  judgeTimeout?: number;
  /** Milliseconds between checks for a new policy. Default: 60,000. */
  refreshInterval?: number;
  /** How many items may wait to be sent. Any more are dropped. Default: 10,000. */
  maxQueue?: number;
}

export interface Client {
  /** Begins a run under the current policy, which it keeps to its end. */
  start(options?: RunOptions): Run;
  /** Goes on with a run from `save`, under the current policy. It throws if it is given anything else. */
  resume(saved: SavedRun): Run;
  /**
   * Which of 1 to 32 attempts at one task to answer with, oldest first, and whether to make another. Each is a
   * run from `start`, or a plain object as it would be posted. It sends nothing, and throws if the list is not that.
   */
  choose(runs: readonly (Run | PlainRun)[]): Choice;
  /** Gives a verdict on any run of this agent, by its id. Null means "could not tell". */
  label(run: string, correct: boolean | null, options?: LabelOptions): void;
  /** The current policy's numbers for one score (default: `reported`) and perhaps one intent, for an agent with its own `if`. */
  thresholds(score?: ScoreName, intent?: string): Thresholds;
  /** Checks for a new policy now. False if the service gave none. */
  refresh(): Promise<boolean>;
  /** Sends what is queued. False if some of it is still waiting after `timeout` milliseconds. */
  flush(timeout?: number): Promise<boolean>;
  /** Flushes, drops what is left, and stops. */
  close(timeout?: number): Promise<boolean>;
}

export interface RunOptions
  extends Omit<
    RunFields,
    'policy' | 'version' | 'confidence' | 'outcome' | 'result' | 'undated' | 'decisions'
  > {
  /** Must be new. Default: a random UUID. */
  id?: string;
  /** False for a run that only records, and will not obey `next` and `answer`. Default: true. */
  gated?: boolean;
}

/** An event's fields. The client numbers the events itself. */
export type ToolCall = Omit<PostedEvent, 'seq'>;

/** What a tool's calls mean: fixed fields, or fields worked out from each result and its arguments. */
export type Describe<Result, Args extends unknown[]> =
  ToolCall | ((result: Result, ...args: Args) => ToolCall);

/** What a tool gives in the end: a promise's value, or the last that an async generator yields. */
type ResultOf<Returned> = Returned extends AsyncGenerator<infer Last> ? Last : Awaited<Returned>;

/** What the agent would answer, how sure it is, its own signals, which merge by name, and your own judge's opinion. */
export type Answer = Pick<RunFields, 'confidence' | 'result' | 'signals' | 'judgement'>;

export type Ending = Answer & Pick<RunFields, 'outcome' | 'cost' | 'turns' | 'metadata'>;

/** An attempt that was made without `start`. */
export type PlainRun = RunFields & { id?: string; events?: readonly ToolCall[] };

/** JSON, to keep as it is. It holds the run's text, after `redact`. */
export type SavedRun = Record<string, unknown>;

export type LabelOptions = Partial<Omit<PostedLabel, 'correct'>>;

/** One attempt at one task, or one conversation. Only `judge` waits for the network, and no method throws. */
export interface Run {
  readonly id: string;
  /** A control run is never held back by a score, so that the gates can still be measured. */
  readonly control: boolean;
  /** Wraps a function so that each call is recorded. Its results and errors pass through unchanged. */
  tool<Args extends unknown[], Returned>(
    name: string,
    work: (...args: Args) => Returned,
    describe?: Describe<ResultOf<Returned>, Args>,
  ): (...args: Args) => Returned;
  /** Records a call that was made in some other way. */
  record(call: ToolCall): void;
  /** Records what the user, the agent or the system said. `after` defaults to the number of events so far. The user's turn ends recovery. */
  turn(role: Turn['role'], text: string, after?: number): void;
  /** Ask after each call: is another step worth taking? */
  next(): Assessment['next'];
  /** Ask when the agent thinks it is done: may it answer? Its `result` is recorded as a draft. After `recover`, calls count as recovery. */
  answer(answer?: number | Answer): Assessment['answer'];
  /** Ask before a call: may it be made, or must a person be asked? Record their answer as its `approved`. */
  propose(call: Proposal): 'allow' | 'ask';
  /** As `propose` or `answer`, after asking the service's judge. If that gives no answer, they decide without it. */
  judge(asked: { proposed: Proposal }): Promise<'allow' | 'ask'>;
  judge(answer?: number | Answer): Promise<Assessment['answer']>;
  /** The scores, findings and each call's reason, as the service would give them. Changes nothing. */
  assess(): Assessment;
  /** Ends the run. Its `outcome` defaults to `stopped` if the last thing that it heard was to go no further. */
  finish(ending?: Ending): void;
  /** Gives a verdict on this run. It should come from a test or a person, not from the agent. */
  label(correct: boolean | null, options?: LabelOptions): void;
  /** Finishes this run as a `failure`, if it is open, and begins the next attempt at its task. */
  retry(): Run;
  /** What `resume` needs to go on with this run in another process. */
  save(): SavedRun;
}

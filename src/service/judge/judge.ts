// The service's judge. It asks about each state once, and keeps to the day's limit, over all replicas.

import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Judgement, Run } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import type { Queries } from '../../store/database.js';
import { claimState, releaseState, takeCall } from '../../store/queries/judgements.js';
import type { Metrics } from '../telemetry/metrics.js';
import { connect, type JudgeOptions, MOST_TRIES } from './model.js';
import { type Prompt, promptOf } from './prompt.js';

/** `later`: the judge or the day's calls are not to be had now. `never`: it can make nothing of this state. */
export type Reply = Judgement | 'later' | 'never';

export type Judge = Awaited<ReturnType<typeof createJudge>>;

/** The rest of the day's calls are kept for agents that are waiting. */
export const backgroundCalls = ({ callsPerDay }: JudgeOptions): number => Math.ceil(0.8 * callsPerDay);

const CALL_SECONDS = 120;
const POLL_MS = 200;
const STOP_GRACE_MS = 5_000;

/** One slip should not cost every agent its second opinion. */
const FAILURES_BEFORE_AGENTS_SKIP = 5;

const hash = (...texts: string[]): string =>
  createHash('sha256').update(JSON.stringify(texts)).digest('hex').slice(0, 24);

/** What names a judge. */
export function signatureOf(
  model: string,
  { judgeGuidance }: Settings,
): Pick<Judgement, 'model' | 'guidance'> {
  return { model, ...(judgeGuidance && { guidance: hash(judgeGuidance) }) };
}

export const stateOf = (model: string, { system, user }: Prompt): string => hash(model, system, user);

export async function createJudge(queries: Queries, options: JudgeOptions, log: Logger, metrics: Metrics) {
  const seconds = Math.max(CALL_SECONDS, options.timeout);
  const model = await connect(options, seconds);
  const stopping = new AbortController();
  const underWay = new Set<Promise<Reply>>();
  /** Each is logged once, until the judge answers again. */
  const said = new Set<string>();

  function complain(result: string, message: string): 'later' {
    metrics.judgeCalls.inc({ result });
    if (!said.has(message) && !stopping.signal.aborted) log.warn(message);
    said.add(message);
    return 'later';
  }

  async function askOnce(run: Run, settings: Settings, waiting?: AbortSignal): Promise<Reply> {
    const prompt = promptOf(run, settings);
    const state = stateOf(model.name, prompt);
    const key = { agent: run.agent, state };
    for (;;) {
      const { claimed, body, tries } = await claimState(
        queries,
        { ...key, run: run.id },
        seconds + 10,
        MOST_TRIES,
      );
      if (body || tries >= MOST_TRIES) return body ?? 'never';
      if (claimed) break;
      if (waiting?.aborted !== false) return 'later';
      await sleep(POLL_MS);
    }

    const isResting =
      Date.now() < model.restUntil && model.failures >= (waiting ? FAILURES_BEFORE_AGENTS_SKIP : 1);
    if (isResting || !(await takeCall(queries, waiting ? options.callsPerDay : backgroundCalls(options)))) {
      await releaseState(queries, key, {});
      const stopped = waiting ? 'agents get no judgement' : 'the rest are kept for waiting agents';
      return isResting
        ? 'later'
        : complain(
            'over_limit',
            `the judge's calls for ${new Date().toISOString().slice(0, 10)} are spent, and ${stopped}: raise --judge-calls-per-day`,
          );
    }
    const wasWell = model.failures === 0;
    const reply = await model.ask(prompt, stopping.signal);
    if ('fault' in reply) {
      // A judge that fails on one state alone would otherwise be asked about it for ever.
      await releaseState(queries, key, {
        tried: reply.fault === 'prompt' || (reply.fault === 'outage' && wasWell),
      });
      return complain('failed', reply.message);
    }
    metrics.judgeCalls.inc({ result: 'ok' });
    for (const message of said) if (!message.includes('calls-per-day')) said.delete(message);
    const body = { ...reply, ...signatureOf(model.name, settings), state };
    await releaseState(queries, key, { body });
    return body;
  }

  return {
    options,
    model,
    /** `waiting` ends when the agent that asks stops waiting. The call goes on, so that its reply is not lost. */
    ask(run: Run, settings: Settings, waiting?: AbortSignal): Promise<Reply> {
      // In an outage of the database, the limit could not be kept.
      const reply: Promise<Reply> = askOnce(run, settings, waiting)
        .catch((): Reply => complain('failed', 'the judge was not asked, since its calls cannot be counted'))
        .finally(() => underWay.delete(reply));
      underWay.add(reply);
      return reply;
    },
    async stop() {
      const grace = setTimeout(() => stopping.abort(), STOP_GRACE_MS);
      await Promise.all(underWay);
      clearTimeout(grace);
    },
  };
}

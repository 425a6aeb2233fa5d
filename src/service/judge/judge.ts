// The service's judge. It asks about each state once, and keeps to the day's limit, over all replicas.

import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Judgement, Run } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import type { Queries } from '../../store/database.js';
import { claimState, readState, releaseState } from '../../store/queries/judgements.js';
import type { Metrics } from '../telemetry/metrics.js';
import { connect, type JudgeOptions, MOST_TRIES } from './model.js';
import { promptOf, signatureOf, stateOf } from './prompt.js';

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

function callsAreSpent(forAgents: boolean): string {
  const effect = forAgents ? 'agents get no judgement' : 'the rest are kept for waiting agents';
  return `the judge's calls for ${new Date().toISOString().slice(0, 10)} are spent, and ${effect}: raise --judge-calls-per-day`;
}

export async function createJudge(queries: Queries, options: JudgeOptions, log: Logger, metrics: Metrics) {
  const seconds = Math.max(CALL_SECONDS, options.timeout);
  const model = await connect(options, seconds);
  const stopping = new AbortController();
  const underWay = new Set<Promise<unknown>>();
  /** Each message is logged once. That of a failure may be logged again once the judge has answered. */
  const said = { failed: new Set<string>(), over_limit: new Set<string>() };

  function complain(result: keyof typeof said, message: string): 'later' {
    metrics.judgeCalls.inc({ result });
    if (!said[result].has(message) && !stopping.signal.aborted) log.warn(message);
    said[result].add(message);
    return 'later';
  }

  /** In an outage of the database, the limit could not be kept. */
  function finishBeforeStopping<Result>(work: Promise<Result>): Promise<Result | 'later'> {
    const done: Promise<Result | 'later'> = work
      .catch(() => complain('failed', 'the judge is not asked, since its calls cannot be counted'))
      .finally(() => underWay.delete(done));
    underWay.add(done);
    return done;
  }

  async function askOnce(run: Run, settings: Settings, waiting?: AbortSignal): Promise<Reply> {
    const prompt = promptOf(run, settings);
    const key = { agent: run.agent, state: stateOf(model.name, prompt) };
    const mostCalls = waiting ? options.callsPerDay : backgroundCalls(options);
    const claim = { ...key, run: run.id, seconds: seconds + 10, mostTries: MOST_TRIES, mostCalls };
    for (;;) {
      const isResting =
        Date.now() < model.restUntil && model.failures >= (waiting ? FAILURES_BEFORE_AGENTS_SKIP : 1);
      const outcome = isResting ? 'taken' : await claimState(queries, claim);
      if (outcome === 'claimed') break;
      if (outcome === 'claimed over the limit') {
        await releaseState(queries, key, {});
        return complain('over_limit', callsAreSpent(waiting !== undefined));
      }
      const { body, tries } = await readState(queries, key);
      if (body || tries >= MOST_TRIES) return body ?? 'never';
      if (isResting || waiting?.aborted !== false) return 'later';
      await sleep(POLL_MS);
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
    said.failed.clear();
    const body = { ...reply, ...signatureOf(model.name, settings), state: key.state };
    // Until the reply is kept, the claim holds back whoever asks the same. So an agent need not wait for that.
    const kept = finishBeforeStopping(setImmediate().then(() => releaseState(queries, key, { body })));
    if (!waiting) await kept;
    return body;
  }

  return {
    options,
    model,
    /** `waiting` ends when the agent that asks stops waiting. The call goes on, so that its reply is not lost. */
    ask: (run: Run, settings: Settings, waiting?: AbortSignal): Promise<Reply> =>
      finishBeforeStopping(askOnce(run, settings, waiting)),
    async stop() {
      const grace = setTimeout(() => stopping.abort(), STOP_GRACE_MS);
      while (underWay.size > 0) await Promise.all(underWay);
      clearTimeout(grace);
    },
  };
}

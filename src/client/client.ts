// The entry point of `calibrant/client`.
import { thresholdsOf } from '../decision/thresholds.js';
import { chooseAmong } from './choose.js';
import { cleaner } from './clean.js';
import { alerter } from './errors.js';
import { createOutbox } from './outbox.js';
import { policyCache } from './policy-cache.js';
import { asDelay, request } from './request.js';
import { type Host, now, resumeRun, startRun } from './run.js';
import type { Client, ClientOptions } from './types.js';

export type { Assessment, Finding } from '../contract/assessment.js';
export type { Choice } from '../contract/choice.js';
export type { Judgement, Proposal } from '../contract/run.js';
export type { Thresholds } from '../contract/thresholds.js';
export type { ClientError } from './errors.js';
export type * from './types.js';

/**
 * Pulls the agent's policy and gives a client that decides by it locally. It resolves within
 * `timeout` whatever becomes of the service: without one, the client decides by the defaults.
 */
export async function connect(options: ClientOptions): Promise<Client> {
  const {
    agent,
    version,
    environment,
    timeTools = false,
    judgeTimeout = 20_000,
    refreshInterval = 60_000,
    maxQueue = 10_000,
  } = options;
  const connection = {
    url: options.url || process.env.CALIBRANT_URL || 'http://127.0.0.1:8787',
    key: (options.key ?? process.env.CALIBRANT_KEY)?.trim(),
    timeout: asDelay(options.timeout ?? 5_000),
  };
  const alert = alerter(options.onError);
  const clean = cleaner(options.redact, alert);
  const outbox = createOutbox(connection, maxQueue, alert);
  const policies = policyCache(connection, options, alert);
  const host: Host = {
    agent,
    timeTools,
    clean,
    alert,
    policy: policies.current,
    post: (run) => outbox.add('/v1/runs', run),
    // Its time tells a resend from a change of mind.
    label: (run, correct, given) =>
      outbox.add('/v1/labels', { agent, run, correct, at: now(), ...clean.label(given) }),
    async judge(body) {
      const timeout = asDelay(connection.timeout + judgeTimeout);
      const reply = await request({ ...connection, timeout }, '/v1/assess?judge=true', { body });
      if (reply.status !== 200) alert('unreachable', `${reply.summary}; deciding without the judge`);
      return clean.run({ judgement: reply.body.judgement }).judgement;
    },
  };

  await policies.refresh();
  const refreshing = setInterval(policies.refresh, asDelay(refreshInterval)).unref();
  return {
    start(runOptions) {
      const { gated = true, ...given } = runOptions ?? {};
      return startRun(host, clean.run({ version, environment, ...given }), gated);
    },
    resume: (saved) => resumeRun(host, saved),
    choose: (runs) => chooseAmong(host, runs),
    label: host.label,
    thresholds: (score = 'reported', intent) => thresholdsOf(policies.current(), score, intent),
    refresh: policies.refresh,
    flush: (timeout = connection.timeout) => outbox.flush(asDelay(timeout)),
    close(timeout = connection.timeout) {
      clearInterval(refreshing);
      return outbox.close(asDelay(timeout));
    },
  };
}

import type { Policy } from '../contract/policy.js';
import { SCORE_NAMES } from '../contract/vocabulary.js';
import { decide } from '../decision/decide.js';
import { defaultPolicy, forScorer } from '../decision/policy.js';
import { thresholdsOf } from '../decision/thresholds.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { startRunState } from '../scoring/run-state.js';
import type { Alert } from './errors.js';
import { type Connection, request } from './request.js';
import type { ClientOptions } from './types.js';

/** `current` is the last policy that the service gave, or the defaults. */
export function policyCache(connection: Connection, { agent, version }: ClientOptions, alert: Alert) {
  const query = version ? `?version=${inUrl(version)}` : '';
  const path = `/v1/agents/${inUrl(agent)}/policy${query}`;
  let policy = defaultPolicy(agent);
  let etag: string | undefined;

  /** Whether the service confirmed or replaced it. */
  async function refresh(): Promise<boolean> {
    const reply = await request(connection, path, { etag });
    if (reply.status === 304) return true;
    if (reply.status === 200 && isUsable(reply.body)) {
      policy = forScorer(reply.body, SCORER_REVISION);
      etag = reply.etag;
      return true;
    }
    const cause = reply.status === 200 ? 'the answer is no policy that this client can read' : reply.summary;
    const inForce = policy.policy ? `policy ${policy.policy}` : 'the defaults';
    alert('unreachable', `${cause}; deciding by ${inForce}`);
    return false;
  }

  return { current: () => policy, refresh };
}

function inUrl(name: string): string {
  return encodeURIComponent(`${name}`.toWellFormed());
}

/** Tries the policy out, which needs no schema and lets a newer service add to it. */
function isUsable(body: object): body is Policy {
  const policy = body as Policy;
  try {
    decide(policy, startRunState({}, policy.settings.toolKinds), {});
    return (
      Number.isInteger(policy.policy) && SCORE_NAMES.every((score) => thresholdsOf(policy, score).stop >= 0)
    );
  } catch {
    return false;
  }
}

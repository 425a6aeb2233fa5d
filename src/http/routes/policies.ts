import { createHash } from 'node:crypto';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import { policiesQuery, policyNumber, thresholdsQuery, versionQuery } from '../../contract/queries.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { listPolicies, storedPolicy } from '../../service/policies/policies.js';
import { fitNow } from '../../service/policies/refit.js';
import { type HttpContext, json, type Route, route } from '../route.js';

type Tagged = { body: string; etag: string };

/** The tag is of the content, so every replica gives the same one. */
function tagged(value: object): Tagged {
  const body = JSON.stringify(value);
  return { body, etag: `"${createHash('sha256').update(body).digest('base64url').slice(0, 22)}"` };
}

/** 304 if the caller has it. A proxy that compresses makes the tag weak, which still counts. */
function taggedResponse(c: HttpContext, { body, etag }: Tagged): Response {
  const known = c.env.incoming.headers['if-none-match'];
  if (known === '*' || known?.includes(etag)) return new Response(null, { status: 304, headers: { etag } });
  return new Response(body, { headers: { 'content-type': 'application/json', etag } });
}

const UNCHANGED: [string] = ['It still has the ETag given in If-None-Match.'];

/** Each answer is written once for each policy, however often it is pulled. */
const written = new WeakMap<Policy, Partial<Record<ScoreName | 'policy', Tagged>>>();

function viewOf(policy: Policy, view: ScoreName | 'policy'): Tagged {
  const views = written.get(policy) ?? {};
  views[view] ??= tagged(view === 'policy' ? policy : thresholdsOf(policy, view));
  written.set(policy, views);
  return views[view];
}

export const policyRoutes: Route[] = [
  route('GET', '/v1/agents/:agent/thresholds', 'pull', {
    id: 'getThresholds',
    frequent: true,
    summary: 'The numbers that an agent pulls at startup.',
    query: thresholdsQuery,
    responses: {
      200: ['The thresholds. An unknown agent gets the defaults.', json('Thresholds')],
      304: UNCHANGED,
    },
    handle: async ({ c, service, agent, query: { version, score, intent } }) => {
      const policy = await service.policies.current(agent, version);
      return taggedResponse(
        c,
        intent === undefined ? viewOf(policy, score) : tagged(thresholdsOf(policy, score, intent)),
      );
    },
  }),
  route('GET', '/v1/agents/:agent/policy', 'pull', {
    id: 'getCurrentPolicy',
    frequent: true,
    summary: 'The current policy, for a client that decides locally.',
    query: versionQuery,
    responses: { 200: ['The policy. An unknown agent gets policy 0.', json('Policy')], 304: UNCHANGED },
    handle: async ({ c, service, agent, query }) =>
      taggedResponse(c, viewOf(await service.policies.current(agent, query.version), 'policy')),
  }),
  route('GET', '/v1/agents/:agent/policies', 'read', {
    id: 'listPolicies',
    summary: 'The history of fits.',
    query: policiesQuery,
    responses: { 200: ['Policies without their models, newest first.', json('Policies')] },
    handle: async ({ c, service, agent, query }) => c.json(await listPolicies(service, agent, query)),
  }),
  route('GET', '/v1/agents/:agent/policies/:policy', 'pull', {
    id: 'getPolicy',
    summary: 'One policy, as it was fitted.',
    responses: { 200: ['The policy.', json('Policy')] },
    async handle({ c, service, agent }) {
      const { data: number } = policyNumber.safeParse(c.req.param('policy'));
      if (number === undefined)
        throw new Problem(400, 'a policy is named by its number, such as /policies/1');
      return c.json<object>(await storedPolicy(service, agent, number));
    },
  }),
  route('POST', '/v1/agents/:agent/fit', 'admin', {
    id: 'fit',
    summary: 'Fit now, on everything acknowledged so far.',
    query: versionQuery,
    responses: { 200: ['The new policy.', json('Policy')] },
    handle: async ({ c, service, agent, query }) =>
      c.json<object>(await fitNow(service, agent, query.version)),
  }),
];

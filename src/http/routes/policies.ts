import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import { policiesQuery, policyNumber, thresholdsQuery, versionQuery } from '../../contract/queries.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { listPolicies, storedPolicy } from '../../service/policies/policies.js';
import { fitNow } from '../../service/policies/refit.js';
import { type Tagged, tagged, taggedResponse } from '../etag.js';
import { json, type Route, route } from '../route.js';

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
  route({
    id: 'getThresholds',
    method: 'GET',
    path: '/v1/agents/:agent/thresholds',
    permission: 'pull',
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
  route({
    id: 'getCurrentPolicy',
    method: 'GET',
    path: '/v1/agents/:agent/policy',
    permission: 'pull',
    frequent: true,
    summary: 'The current policy, for a client that decides locally.',
    query: versionQuery,
    responses: { 200: ['The policy. An unknown agent gets policy 0.', json('Policy')], 304: UNCHANGED },
    handle: async ({ c, service, agent, query }) =>
      taggedResponse(c, viewOf(await service.policies.current(agent, query.version), 'policy')),
  }),
  route({
    id: 'listPolicies',
    method: 'GET',
    path: '/v1/agents/:agent/policies',
    permission: 'read',
    summary: 'The history of fits.',
    query: policiesQuery,
    responses: { 200: ['Policies without their models, newest first.', json('Policies')] },
    handle: async ({ c, service, agent, query }) => c.json(await listPolicies(service, agent, query)),
  }),
  route({
    id: 'getPolicy',
    method: 'GET',
    path: '/v1/agents/:agent/policies/:policy',
    permission: 'pull',
    summary: 'One policy, as it was fitted.',
    responses: { 200: ['The policy.', json('Policy')] },
    async handle({ c, service, agent }) {
      const { data: number } = policyNumber.safeParse(c.req.param('policy'));
      if (number === undefined)
        throw new Problem(400, 'a policy is named by its number, such as /policies/1');
      return c.json<object>(await storedPolicy(service, agent, number));
    },
  }),
  route({
    id: 'fit',
    method: 'POST',
    path: '/v1/agents/:agent/fit',
    permission: 'admin',
    summary: 'Fit now, on everything acknowledged so far.',
    query: versionQuery,
    responses: { 200: ['The new policy.', json('Policy')] },
    handle: async ({ c, service, agent, query }) =>
      c.json<object>(await fitNow(service, agent, query.version)),
  }),
];

import { compareQuery, reportQuery, runsQuery } from '../../contract/queries.js';
import { decodeBody } from '../../formats/decode.js';
import { parseJson } from '../../formats/json/parse.js';
import { deleteAgent, listAgents } from '../../service/agents.js';
import { readSettings } from '../../service/policies/current-policy.js';
import { changeSettings } from '../../service/policies/settings.js';
import { compareVersions, getReport } from '../../service/runs/report.js';
import { deleteRun, exportAgent, exportScores, getRun, listRuns } from '../../service/runs/runs.js';
import { json, type Route, route } from '../route.js';
import { streamedResponse } from '../stream.js';

export const agentRoutes: Route[] = [
  route({
    id: 'listAgents',
    method: 'GET',
    path: '/v1/agents',
    permission: 'read',
    summary: 'Agents, with counts.',
    responses: { 200: ['The agents that the key may see.', json('Agents')] },
    handle: async ({ c, service, access }) => c.json({ agents: await listAgents(service, access.agent) }),
  }),
  route({
    id: 'getReport',
    method: 'GET',
    path: '/v1/agents/:agent/report',
    permission: 'read',
    summary: 'The calibration report.',
    query: reportQuery,
    responses: { 200: ['The report.', json('Report')] },
    handle: async ({ c, service, agent, query }) => c.json<object>(await getReport(service, agent, query)),
  }),
  route({
    id: 'compareVersions',
    method: 'GET',
    path: '/v1/agents/:agent/compare',
    permission: 'read',
    summary: 'Whether one release is right more often than another.',
    query: compareQuery,
    responses: { 200: ['The comparison.', json('Comparison')] },
    handle: async ({ c, service, agent, query }) =>
      c.json<object>(await compareVersions(service, agent, query)),
  }),
  route({
    id: 'listRuns',
    method: 'GET',
    path: '/v1/agents/:agent/runs',
    permission: 'read',
    summary: 'A page of runs.',
    query: runsQuery,
    responses: { 200: ['The page.', json('RunPage')] },
    handle: async ({ c, service, agent, query }) => c.json<object>(await listRuns(service, agent, query)),
  }),
  route({
    id: 'getRun',
    method: 'GET',
    path: '/v1/agents/:agent/runs/:id',
    permission: 'read',
    summary: 'One run, with its events, labels and assessment.',
    responses: { 200: ['The run.', json('RunDetail')] },
    handle: async ({ c, service, agent, id }) => c.json<object>(await getRun(service, agent, id)),
  }),
  route({
    id: 'deleteRun',
    method: 'DELETE',
    path: '/v1/agents/:agent/runs/:id',
    permission: 'admin',
    summary: 'Erase one run, with its events and labels.',
    responses: { 200: ['It is erased.', json('Erasure')] },
    handle: async ({ c, service, agent, id }) => c.json({ agent, runs: await deleteRun(service, agent, id) }),
  }),
  route({
    id: 'getSettings',
    method: 'GET',
    path: '/v1/agents/:agent/settings',
    permission: 'read',
    summary: "An agent's settings.",
    responses: { 200: ['All settings, defaults included.', json('Settings')] },
    handle: async ({ c, service, agent }) => c.json(await readSettings(service.database.queries, agent)),
  }),
  route({
    id: 'changeSettings',
    method: 'PATCH',
    path: '/v1/agents/:agent/settings',
    permission: 'admin',
    summary: 'Change settings. Null resets one.',
    body: json('SettingsPatch'),
    responses: { 200: ['All settings, after any new fit that the change needs.', json('Settings')] },
    handle: async ({ c, service, agent, readBody }) =>
      c.json(await changeSettings(service, agent, parseJson(decodeBody(await readBody())))),
  }),
  route({
    id: 'exportAgent',
    method: 'GET',
    path: '/v1/agents/:agent/export',
    permission: 'read',
    summary: 'Every run, event and label, as `/v1/runs` takes them back.',
    responses: {
      200: ['One run a line. A very large run spans several.', { 'application/x-ndjson': 'Run' }],
    },
    handle: async ({ c, service, agent }) =>
      streamedResponse(c, service.log, agent, 'application/x-ndjson', await exportAgent(service, agent)),
  }),
  route({
    id: 'exportScores',
    method: 'GET',
    path: '/v1/agents/:agent/scores',
    permission: 'read',
    summary: "Every run's scores, answer and findings, to write back to a tracing tool.",
    responses: { 200: ['One run a line.', { 'application/x-ndjson': 'ScoredRun' }] },
    handle: async ({ c, service, agent }) =>
      streamedResponse(c, service.log, agent, 'application/x-ndjson', await exportScores(service, agent)),
  }),
  route({
    id: 'deleteAgent',
    method: 'DELETE',
    path: '/v1/agents/:agent',
    permission: 'admin',
    summary: 'Erase an agent: its runs, labels, settings and policies.',
    responses: { 200: ['It is erased.', json('Erasure')] },
    handle: async ({ c, service, agent }) => c.json({ agent, runs: await deleteAgent(service, agent) }),
  }),
];

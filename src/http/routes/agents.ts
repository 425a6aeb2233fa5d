import { compareQuery, reportQuery, runsQuery } from '../../contract/queries.js';
import { decodeBody } from '../../formats/decode.js';
import { parseJson } from '../../formats/json/parse.js';
import { compareVersions, deleteAgent, getReport, listAgents } from '../../service/agents.js';
import { readSettings } from '../../service/policies/current-policy.js';
import { changeSettings } from '../../service/policies/settings.js';
import { deleteRun, exportAgent, exportScores, getRun, listRuns } from '../../service/runs/runs.js';
import { json, NDJSON, type Route, route } from '../route.js';
import { download } from '../stream.js';

export const agentRoutes: Route[] = [
  route('GET', '/v1/agents', 'read', {
    id: 'listAgents',
    summary: 'Agents, with counts.',
    responses: { 200: ['The agents that the key may see.', json('Agents')] },
    handle: async ({ c, service, access }) => c.json({ agents: await listAgents(service, access.agent) }),
  }),
  route('GET', '/v1/agents/:agent/report', 'read', {
    id: 'getReport',
    summary: 'The calibration report.',
    query: reportQuery,
    responses: { 200: ['The report.', json('Report')] },
    handle: async ({ c, service, agent, query }) => c.json<object>(await getReport(service, agent, query)),
  }),
  route('GET', '/v1/agents/:agent/compare', 'read', {
    id: 'compareVersions',
    summary: 'Whether one release is right more often than another.',
    query: compareQuery,
    responses: { 200: ['The comparison.', json('Comparison')] },
    handle: async ({ c, service, agent, query }) =>
      c.json<object>(await compareVersions(service, agent, query)),
  }),
  route('GET', '/v1/agents/:agent/runs', 'read', {
    id: 'listRuns',
    summary: 'A page of runs.',
    query: runsQuery,
    responses: { 200: ['The page.', json('RunPage')] },
    handle: async ({ c, service, agent, query }) => c.json<object>(await listRuns(service, agent, query)),
  }),
  route('GET', '/v1/agents/:agent/runs/:id', 'read', {
    id: 'getRun',
    summary: 'One run, with its events, labels and assessment.',
    responses: { 200: ['The run.', json('RunDetail')] },
    handle: async ({ c, service, agent, id }) => c.json<object>(await getRun(service, agent, id)),
  }),
  route('DELETE', '/v1/agents/:agent/runs/:id', 'admin', {
    id: 'deleteRun',
    summary: 'Erase one run, with its events and labels.',
    responses: { 200: ['It is erased.', json('Erasure')] },
    handle: async ({ c, service, agent, id }) => c.json({ agent, runs: await deleteRun(service, agent, id) }),
  }),
  route('GET', '/v1/agents/:agent/settings', 'read', {
    id: 'getSettings',
    summary: "An agent's settings.",
    responses: { 200: ['All settings, defaults included.', json('Settings')] },
    handle: async ({ c, service, agent }) => c.json(await readSettings(service.database.queries, agent)),
  }),
  route('PATCH', '/v1/agents/:agent/settings', 'admin', {
    id: 'changeSettings',
    summary: 'Change settings. Null resets one.',
    body: json('SettingsPatch'),
    responses: { 200: ['All settings, after any new fit that the change needs.', json('Settings')] },
    handle: async ({ c, service, agent, readBody }) =>
      c.json(await changeSettings(service, agent, parseJson(decodeBody(await readBody())))),
  }),
  route('GET', '/v1/agents/:agent/export', 'read', {
    id: 'exportAgent',
    summary: 'Every run, event and label, as `/v1/runs` takes them back.',
    responses: { 200: ['One run a line. A very large run spans several.', { [NDJSON]: 'Run' }] },
    handle: (request) => download(request, exportAgent),
  }),
  route('GET', '/v1/agents/:agent/scores', 'read', {
    id: 'exportScores',
    summary: "Every run's scores, answer and findings, to write back to a tracing tool.",
    responses: { 200: ['One run a line.', { [NDJSON]: 'ScoredRun' }] },
    handle: (request) => download(request, exportScores),
  }),
  route('DELETE', '/v1/agents/:agent', 'admin', {
    id: 'deleteAgent',
    summary: 'Erase an agent: its runs, labels, settings and policies.',
    responses: { 200: ['It is erased.', json('Erasure')] },
    handle: async ({ c, service, agent }) => c.json({ agent, runs: await deleteAgent(service, agent) }),
  }),
];

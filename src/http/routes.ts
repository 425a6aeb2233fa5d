import { openApiOf } from './openapi.js';
import { reportRoutes } from './pages/report.js';
import { labellingRoutes, runsRoutes } from './pages/runs.js';
import { signInRoutes } from './pages/sign-in.js';
import { type Route, route } from './route.js';
import { agentRoutes } from './routes/agents.js';
import { ingestRoutes } from './routes/ingest.js';
import { operationRoutes } from './routes/operations.js';
import { policyRoutes } from './routes/policies.js';
import { traceRoutes } from './routes/traces.js';

let openApi: object | undefined;

/** Every route there is. The app, the OpenAPI document and the test of permissions all read this. */
export const ROUTES: readonly Route[] = [
  ...ingestRoutes,
  ...traceRoutes,
  ...policyRoutes,
  ...agentRoutes,
  ...operationRoutes,
  ...reportRoutes,
  ...runsRoutes,
  ...labellingRoutes,
  ...signInRoutes,
  route('GET', '/openapi.json', 'public', {
    id: 'getOpenApi',
    summary: 'This document.',
    responses: { 200: ['OpenAPI 3.1.', { 'application/json': null }] },
    handle({ c }) {
      openApi ??= openApiOf(ROUTES);
      return c.json(openApi);
    },
  }),
];

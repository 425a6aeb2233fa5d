import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../contract/problem.js';
import { alertMetrics } from '../../service/telemetry/metrics.js';
import { requireWritable } from '../../store/database.js';
import { readAlerts } from '../../store/queries/alerts.js';
import { json, type Route, route } from '../route.js';

const READY_WITHIN_MS = 5_000;
const ALERTS_WITHIN_MS = 3_000;

export const operationRoutes: Route[] = [
  route('GET', '/healthz', 'public', {
    id: 'getHealth',
    frequent: true,
    summary: 'Is the process alive?',
    responses: { 200: ['It is.', json('Health')] },
    handle: ({ c }) => c.json({ status: 'ok' }),
  }),
  route('GET', '/readyz', 'public', {
    id: 'getReadiness',
    frequent: true,
    summary: 'Does the database answer, and take writes?',
    responses: { 200: ['It does.', json('Health')] },
    async handle({ c, service }) {
      const late = await Promise.race([
        Promise.all([requireWritable(service.database), service.keyring.get()]).then(() => false),
        sleep(READY_WITHIN_MS, true, { ref: false }),
      ]);
      if (late) throw new Problem(503, 'the database does not answer');
      return c.json({ status: 'ok' });
    },
  }),
  route('GET', '/metrics', 'read', {
    id: 'getMetrics',
    frequent: true,
    summary: 'Metrics for Prometheus.',
    responses: { 200: ['The text format.', { 'text/plain': null }] },
    async handle({ c, service: { metrics, database }, access }) {
      // The other metrics matter most while the database is away.
      const alerts = await Promise.race([
        readAlerts(database.queries, access.agent).catch(() => []),
        sleep(ALERTS_WITHIN_MS, [], { ref: false }),
      ]);
      const text = `${await metrics.registry.metrics()}\n${await alertMetrics(alerts)}`;
      return c.body(text, 200, { 'content-type': metrics.registry.contentType });
    },
  }),
];

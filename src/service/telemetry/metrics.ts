// Only alerts carry an agent's name, since there is no bound on the number of agents.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Receipt } from '../../contract/assessment.js';
import type { AlertCode } from '../../contract/vocabulary.js';

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const counter = <Label extends string>(name: string, label: Label, help: string): Counter<Label> =>
    new Counter({ name, help, labelNames: [label], registers: [registry] });

  const items = counter('calibrant_items_total', 'result', 'Items posted, by what became of them.');
  const gatesWithdrawn = counter(
    'calibrant_gates_withdrawn_total',
    'action',
    'Gates that were in force until a fit found that their promise no longer holds.',
  );
  const fitSeconds = new Histogram({
    name: 'calibrant_fit_seconds',
    help: 'Fits, by whether they gave a policy.',
    labelNames: ['result'],
    buckets: [1, 5, 15, 60],
    registers: [registry],
  });
  // An alert on a rise needs the zero before it.
  for (const result of ['ok', 'failed']) fitSeconds.zero({ result });
  for (const action of ['recovery', 'stop']) gatesWithdrawn.inc({ action }, 0);

  return {
    registry,
    gatesWithdrawn,
    fitSeconds,
    requestSeconds: new Histogram({
      name: 'calibrant_request_seconds',
      help: 'Requests answered, by route and status.',
      labelNames: ['route', 'status'],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
      registers: [registry],
    }),
    spans: counter(
      'calibrant_spans_total',
      'result',
      'OTLP spans received, by whether they were understood.',
    ),
    judgeCalls: counter(
      'calibrant_judge_calls_total',
      'result',
      'Calls to the judge that were ok or failed, and those that were over_limit and not made.',
    ),
    countItems({ accepted, duplicates, rejected }: Receipt): void {
      if (accepted > 0) items.inc({ result: 'accepted' }, accepted);
      if (duplicates > 0) items.inc({ result: 'duplicate' }, duplicates);
      if (rejected.length > 0) items.inc({ result: 'rejected' }, rejected.length);
    },
  };
}

const MOST_ALERTS = 1_000;

/** Made anew for each caller, since a key for one agent may see no other's name. */
export function alertMetrics(alerts: readonly { agent: string; code: AlertCode }[]): Promise<string> {
  const registry = new Registry();
  const gauge = new Gauge({
    name: 'calibrant_alerts',
    help: 'The alerts that stand.',
    labelNames: ['agent', 'code'],
    registers: [registry],
  });
  for (const alert of alerts.slice(0, MOST_ALERTS)) gauge.set(alert, 1);
  return registry.metrics();
}

// Raises and clears alerts. Only an agent whose runs or policy have changed is looked at, so an idle one costs nothing.

import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { Problem } from '../../contract/problem.js';
import type { ReportFinding } from '../../contract/report.js';
import { ALERT_CODES, type AlertCode } from '../../contract/vocabulary.js';
import { counted, percent } from '../../report/present/format.js';
import { isOutage } from '../../store/drivers/outage.js';
import { changeAlert, readAlerts } from '../../store/queries/alerts.js';
import type { Service } from '../service.js';
import { describeError } from '../telemetry/log.js';

const TICK_MS = 1_000;
/** An agent that never pauses is looked at this often. */
const BETWEEN_LOOKS_MS = 20_000;

/** Runs until the signal aborts. With `toBeSent`, each change is also queued for the webhook. */
export async function watchAgents(service: Service, toBeSent: boolean, signal: AbortSignal): Promise<void> {
  const { unwatched, log } = service;
  const lookedAt = new LRUCache<string, true>({ ttl: BETWEEN_LOOKS_MS, ttlAutopurge: true });
  while (!signal.aborted) {
    await sleep(TICK_MS, undefined, { signal }).catch(() => {});
    for (const agent of [...unwatched]) {
      if (signal.aborted || lookedAt.has(agent)) continue;
      unwatched.delete(agent);
      await lookAt(service, agent, toBeSent).catch((error) => {
        if (isOutage(error) || error instanceof Problem) unwatched.add(agent);
        else log.warn({ error: describeError(error) }, 'looking for alerts failed');
      });
      lookedAt.set(agent, true);
    }
  }
}

async function lookAt(
  { database, policies, jobs, log }: Service,
  agent: string,
  toBeSent: boolean,
): Promise<void> {
  const standing = (await readAlerts(database.queries, agent)).map(({ code }) => code);
  const findings = await jobs.run('findAlerts', { policy: await policies.current(agent), standing });
  for (const code of ALERT_CODES) {
    const finding = findings.find((each) => each.code === code);
    if ((finding !== undefined) === standing.includes(code)) continue;
    const state = finding ? 'raised' : 'cleared';
    if (await changeAlert(database, { agent, code, state, text: alertText(agent, code, finding) }, toBeSent))
      log[finding ? 'warn' : 'info']({ agent, code }, `an alert was ${state}`);
  }
}

const TITLES: Record<AlertCode, string> = {
  errors_rose: 'calls fail more often than before',
  accuracy_fell: 'runs are right less often than before',
  release_worse: 'the newest release is worse than the one before',
  score_shift: 'the recovery gate fires at another rate than before',
  gate_withdrawn: 'a gate was withdrawn, since it no longer keeps its guarantee',
};

/** It leaves the service, so it has figures and none of a run's words. Slack would take "<!channel>" for markup. */
function alertText(agent: string, code: AlertCode, finding: ReportFinding | undefined): string {
  const name = agent.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  if (!finding) return `Calibrant, agent ${name}: the alert ${code} has cleared.`;
  const { before, newest, runs } = finding.data as Partial<Record<string, number>>;
  const figures = runs
    ? ` (${percent(newest ?? null)} of the newest ${counted(runs, 'run')}, against ${percent(before ?? null)})`
    : '';
  return `Calibrant, agent ${name}: ${TITLES[code]}${figures}. Its report says more.`;
}

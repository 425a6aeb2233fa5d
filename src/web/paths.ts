// Paths start at the service's root. `http/pages/prefix.ts` makes them hold under a proxy's prefix.
import type { Queue } from '../contract/queues.js';

/** A page's query, as it stands in its URL. */
export type Filters = Readonly<Record<string, string | undefined>>;

/** The filters that the report and the list of runs both take, and so keep from one to the other. */
export function sharedFilters({ intent, version, environment, from, to }: Filters): Filters {
  return { intent, version, environment, from, to };
}

export function withQuery(path: string, filters: Filters): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(filters)) if (value) query.set(name, value);
  return query.size > 0 ? `${path}?${query}` : path;
}

export function agentPath(agent: string): string {
  return `/agents/${encodeURIComponent(agent)}`;
}

export function settingsPath(agent: string): string {
  return `${agentPath(agent)}/settings`;
}

export function runsPath(agent: string): string {
  return `${agentPath(agent)}/runs`;
}

/** Gives the path that lists some of a report's runs. */
export type RunsLink = (filters: Filters) => string;

export function runsLink(agent: string, ofReport: Filters): RunsLink {
  return (filters) => withQuery(runsPath(agent), { ...sharedFilters(ofReport), ...filters, counted: 'true' });
}

export function comparePath(agent: string): string {
  return `${agentPath(agent)}/compare`;
}

export function runPath(agent: string, run: string): string {
  return `${runsPath(agent)}/${encodeURIComponent(run)}`;
}

/** Leads to a run that waits for a label, picked at random. */
export function queuePath(agent: string): string {
  return `${agentPath(agent)}/queue`;
}

/** Leads to a run that only a judge has labelled, picked at random. */
export function auditPath(agent: string): string {
  return `${agentPath(agent)}/audit`;
}

export const QUEUE_PATHS: Record<Queue, (agent: string) => string> = { waiting: queuePath, audit: auditPath };

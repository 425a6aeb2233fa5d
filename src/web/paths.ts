// Paths start at the service's root. `http/pages/prefix.ts` makes them hold under a proxy's prefix.
import type { Queue } from '../contract/run-views.js';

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

export const agentPath = (agent: string): string => `/agents/${encodeURIComponent(agent)}`;
export const comparePath = (agent: string): string => `${agentPath(agent)}/compare`;
export const runsPath = (agent: string): string => `${agentPath(agent)}/runs`;
export const runPath = (agent: string, id: string): string => `${runsPath(agent)}/${encodeURIComponent(id)}`;

/** Leads to a run of the queue, picked at random. */
export function queuePath(agent: string, queue: Queue = 'waiting'): string {
  return `${agentPath(agent)}/${queue === 'audit' ? 'audit' : 'queue'}`;
}

/** Gives the path that lists some of a report's runs. */
export type RunsLink = (filters: Filters) => string;

export function runsLink(agent: string, ofReport: Filters): RunsLink {
  return (filters) => withQuery(runsPath(agent), { ...sharedFilters(ofReport), ...filters, counted: 'true' });
}

// Which agents have posted since their upkeep last ran, and whether it is time for it.

type Activity = { since: number; latest: number; changes: number };

/** The agents with work waiting. */
export type Backlog = Map<string, Activity>;

export function noteActivity(backlog: Backlog, agent: string): void {
  const now = performance.now();
  const activity = backlog.get(agent) ?? { since: now, latest: now, changes: 0 };
  activity.latest = now;
  activity.changes++;
  backlog.set(agent, activity);
}

/** Work waits for a pause in the agent's posts, but not for ever. */
const PAUSE_MS = 2_000;
const LONGEST_WAIT_MS = 30_000;

/** An import or a burst gets the machine to itself for longer, since any fit would be outdated at once. */
const BULK_CHANGES_A_SECOND = 500;
const LONGEST_BULK_WAIT_MS = 10 * 60_000;

export function isDue({ since, latest, changes }: Activity, now: number): boolean {
  const isBulk = changes > (BULK_CHANGES_A_SECOND * (now - since)) / 1000;
  return now - latest >= PAUSE_MS || now - since >= (isBulk ? LONGEST_BULK_WAIT_MS : LONGEST_WAIT_MS);
}

const MOST_RUNS = 20_000;
const MOST_EVENTS = 300_000;

/** However long they are, since this many are promised to be enough for a model. */
const FEWEST_RUNS = 100;

/**
 * A fit reads only the newest labelled runs, which bounds its time and memory. Offer them to this,
 * newest first, until it declines one.
 */
export function openWindow(): (eventCount: number) => boolean {
  let runs = 0;
  let events = 0;
  return (eventCount) => {
    runs++;
    events += eventCount;
    return runs <= FEWEST_RUNS || (runs <= MOST_RUNS && events <= MOST_EVENTS);
  };
}

/** The same for runs at hand, oldest first. */
export function inWindow<Run extends { events: unknown[] }>(runs: Run[]): Run[] {
  const admits = openWindow();
  return runs.slice(runs.findLastIndex((run) => !admits(run.events.length)) + 1);
}

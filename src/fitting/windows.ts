// Which stored runs a fit reads. Reading only the newest bounds its time and memory.
import type { Origin } from './example.js';

/** The newest runs of one kind. Each kind has a window of its own, so that a flood of one cannot crowd out another. */
export type Window = Size & {
  /** `release` is any release of the main environment. */
  origin: Origin;
  /**
   * Runs with a trusted label are `ungated` or `gated`. Few runs that were cut short get a label, so one counts
   * as having it if the last run before it that finished does. That samples both sorts at one rate.
   */
  kind: 'ungated' | 'gated' | 'judged' | 'unlabelled';
  /** Only runs that began by then. */
  until: string | undefined;
};

type Size = { runs: number; events: number };

/** Twice as many runs would double a fit's time, and let a gate use only a fiftieth more of its bound. */
export const LARGEST_WINDOW: Size = { runs: 10_000, events: 150_000 };
const SMALL: Size = { runs: 2_000, events: 60_000 };

/** However long they are, since this many are promised to be enough for a model. */
const FEWEST_IN_WINDOW = 100;

/** With this many labelled runs, a release has no use for older ones. */
export const RUNS_TO_STAND_ALONE = 500;

/** Each is read only while those before it gave fewer than `wanted` trusted runs. */
const SOURCES = [
  { origin: 'own', wanted: Infinity, size: LARGEST_WINDOW },
  { origin: 'release', wanted: RUNS_TO_STAND_ALONE, size: SMALL },
  { origin: 'environment', wanted: FEWEST_IN_WINDOW, size: SMALL },
] as const;

type Head = { id: string; at: string };

/** Offer it the runs that belong in the window, newest first, until it declines one. */
export function openWindow(size: Size): (eventCount: number) => boolean {
  let [runs, events] = [0, 0];
  return (eventCount) => {
    runs++;
    events += eventCount;
    return runs <= FEWEST_IN_WINDOW || (runs <= size.runs && events <= size.events);
  };
}

/**
 * Yields each window and is handed its runs, newest first, so that the same steps serve a database
 * and a file. Returns the runs to read, oldest first.
 */
export function* runsToRead<Run extends Head>(): Generator<
  Window,
  Record<'labelled' | 'unlabelled', Run[]>,
  Run[]
> {
  const labelled: Run[][] = [];
  let unlabelled: Run[] = [];
  let until: string | undefined;
  let found = 0;
  for (const { origin, wanted, size } of SOURCES) {
    if (found >= wanted) break;
    const at = { origin, until: origin === 'release' ? until : undefined };
    const trusted = [
      ...(yield { ...at, kind: 'ungated', ...size }),
      ...(yield { ...at, kind: 'gated', ...size }),
    ];
    labelled.push(trusted, yield { ...at, kind: 'judged', ...size });
    found = trusted.length;
    if (origin === 'environment') break;
    if (unlabelled.length < FEWEST_IN_WINDOW) unlabelled = yield { ...at, kind: 'unlabelled', ...SMALL };
    until = oldestFirst([...labelled.flat(), ...unlabelled]).at(-1)?.at;
  }
  return { labelled: oldestFirst(labelled.flat()), unlabelled: oldestFirst(unlabelled) };
}

/** Each run once. */
export function oldestFirst<Run extends Head>(runs: readonly Run[]): Run[] {
  const distinct = new Map(runs.map((run) => [run.id, run]));
  return [...distinct.values()].sort((a, b) => ((a.at === b.at ? a.id < b.id : a.at < b.at) ? -1 : 1));
}

import type { Report } from '../../src/contract/report.js';
import type { Label, PostedEvent, RunFields, StoredRun } from '../../src/contract/run.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { startTally, tallyRun } from '../../src/report/aggregate/tally.js';
import { reportOf } from '../../src/report/report.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { DEFAULT_BINS } from '../../src/statistics/metrics/calibration.js';
import { unitHash } from '../../src/statistics/random.js';

const AT = '2026-03-02T09:00:00.000Z';

export type Sketch = RunFields & {
  id?: string;
  correct?: boolean;
  events?: PostedEvent[];
  labels?: (Partial<Label> & Pick<Label, 'correct'>)[];
  /** The held-out probability that the service would supply. */
  probability?: number;
};

export function runOf(
  { correct, events = [], labels = [], probability: _, ...fields }: Sketch,
  number = 0,
): StoredRun {
  return {
    agent: 'finder',
    id: `r${number}`,
    at: AT,
    ...fields,
    events: events.map((event, index) => ({ id: `${index + 1}`, seq: index + 1, ...event })),
    labels: [...(correct === undefined ? [] : [{ correct }]), ...labels].map((label) => ({
      source: 'external',
      at: AT,
      ...label,
    })),
  };
}

/** Summaries pass through JSON, as they do through the database. */
export function reportOn(
  sketches: readonly Sketch[],
  { policy = defaultPolicy('finder'), ...options } = {},
): Report {
  const tally = startTally(policy);
  for (const [number, sketch] of sketches.entries()) {
    const run = runOf(sketch, number);
    const stored = JSON.stringify(summarise(run, trajectoryOf(run, {})));
    tallyRun(tally, JSON.parse(stored), sketch.probability ?? null);
  }
  return reportOf(tally, { agent: 'finder', waitingLabels: 0, ...DEFAULT_BINS, ...options });
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function codesOf({ findings }: Report): string[] {
  return findings.map(({ code }) => code);
}

export function seeded(seed: number): () => number {
  let draws = 0;
  return () => unitHash(`${seed}:${draws++}`);
}

/** An agent that is nearly always right, and scores itself one of two middling values. */
export const FLAT_SCORES: Sketch[] = [
  ...times(38, () => ({ confidence: 0.617, correct: true })),
  ...times(11, () => ({ confidence: 0.562, correct: true })),
  { confidence: 0, correct: false },
];

/** Runs that fill every part of a report. `name` is used wherever users choose a name. */
export function variedRuns(count: number, name = 'lookup'): Sketch[] {
  const random = seeded(count);
  return times(count, (index) => {
    const confidence = Math.round(100 * random()) / 100;
    const correct = random() < confidence ** 2;
    const reads = times(Math.floor(6 * random()), (n) => ({
      tool: 'read_file',
      target: `src/part${n % 4}.ts`,
    }));
    return {
      id: `${name}-${index}`,
      task: `task-${index >> 1}`,
      attempt: 1 + (index % 2),
      goal: `Where is ${name} defined?`,
      intent: index % 3 ? 'locate' : name,
      at: new Date(Date.parse(AT) + index * 3_600_000).toISOString(),
      outcome: 'success',
      confidence,
      probability: confidence ** 2,
      ...(index % 5 > 0 && { correct }),
      ...(index % 4 === 0 && { policy: 1, control: index % 8 === 0 }),
      events: [
        { tool: name, kind: 'search', args: name, hits: ['src/part0.ts'], confidence: 0.8, stage: name },
        ...reads.map((read) => ({ ...read, confidence: random(), cost: 2, recovery: index % 7 === 0 })),
        { tool: 'pytest', status: correct ? 'ok' : 'failed', output: 'one test failed', stage: 'check' },
      ],
    };
  });
}

/** A shop's agent with two faults: a charge that is refused, and a check that it skips. */
export function shopRuns(count: number): Sketch[] {
  const random = seeded(7);
  return times(count, (order) => {
    const [refused, skipped] = [random() < 0.12, random() < 0.15];
    const chores = ['get_order', 'get_stock', 'list_offers', 'track_parcel'].filter(() => random() < 0.5);
    const output = refused ? `Error: amount ${order} does not match the total ${order + 1}` : 'charged';
    const events = [
      ...(skipped ? [] : [{ tool: 'verify_identity', output: 'verified' }]),
      ...chores.map((tool) => ({ tool, args: { order }, output: { order } })),
      ...(refused || random() < 0.5 ? [{ tool: 'charge_card', args: { order }, output }] : []),
    ];
    const correct = random() > (refused ? 0.85 : skipped ? 0.7 : 0.12);
    return { goal: `Help with order ${order}`, events, result: 'Done.', correct };
  });
}

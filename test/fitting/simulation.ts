// A simulated agent, whose true rates can be measured on as many fresh runs as a test likes.

import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import type { Policy } from '../../src/contract/policy.js';
import type { LabelledRun } from '../../src/contract/run.js';
import type { Settings } from '../../src/contract/settings.js';
import { GATE_NAMES } from '../../src/decision/gates.js';
import { scorerIn } from '../../src/fitting/drift.js';
import { sampledOf } from '../../src/fitting/example.js';
import type { Fit } from '../../src/fitting/fit.js';
import { fitRuns } from '../../src/fitting/in-memory.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { binomialCdf } from '../../src/statistics/bounds/binomial.js';
import { sigmoid } from '../../src/statistics/models/predictor.js';
import { type Random, seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';

export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

type Maker = (count: number, fields?: Partial<LabelledRun>, shift?: number) => LabelledRun[];

/** Each call gives runs later than the last. `shift` moves the scores, and leaves the verdicts alone. */
export type Agent = {
  /** Only a final confidence, which is calibrated. */
  answers: Maker;
  /** Three to six steps, each with a noisy confidence, on a goal of words that mean nothing. */
  walks: Maker;
  /** One run with these fields. */
  run: (fields: Partial<LabelledRun> & { correct: boolean }) => LabelledRun;
};

export function simulatedAgent(seed: number): Agent {
  const random = seededRandom(seed);
  let made = 0;
  const run: Agent['run'] = (fields) => {
    const at = new Date(Date.UTC(2026, 0, 1, 0, made++)).toISOString();
    return { agent: 'sim', id: `${seed}-${made}`, at, events: [], ...fields };
  };
  const word = (): string => String.fromCharCode(97 + random() * 12, 97 + random() * 12);
  const maker =
    (show: (quality: number) => Partial<LabelledRun>): Maker =>
    (count, fields, shift = 0) =>
      times(count, () => {
        const quality = 0.7 + 1.5 * normal(random);
        return run({ correct: random() < sigmoid(quality), ...show(quality + shift), ...fields });
      });
  return {
    run,
    answers: maker((quality) => ({ confidence: sigmoid(quality) })),
    walks: maker((quality) => ({
      goal: times(12, word).join(' '),
      events: times(3 + Math.floor(4 * random()), (step) => ({
        id: `${step + 1}`,
        tool: 'think',
        runConfidence: sigmoid(quality + 1.5 * normal(random)),
      })),
    })),
  };
}

type FitOptions = { previous?: Policy | null; version?: string } & Partial<Settings>;

export function fitOf(runs: Iterable<LabelledRun>, { previous, version, ...settings }: FitOptions = {}): Fit {
  return fitRuns(
    [...runs].map((run) => ({ version, ...run })),
    {
      agent: 'sim',
      version: version ?? null,
      settings: { ...DEFAULT_SETTINGS, ...settings },
      now: '2027-01-01T00:00:00.000Z',
      previous,
    },
  );
}

export function policyOf(runs: Iterable<LabelledRun>, options?: FitOptions): Policy {
  return fitOf(runs, options).policy;
}

export function ungatedExample(run: LabelledRun) {
  const scope = { version: null, environments: ['production'] };
  return sampledOf(run, trajectoryOf(run, {}, { stepFeatures: true }), scope);
}

export function shareOf<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  return items.filter(holds).length / items.length;
}

export function correctOnes(runs: readonly LabelledRun[]): LabelledRun[] {
  return runs.filter((run) => run.correct);
}

/** Whether a bound was broken in more of the fits than a chance of `risk` each can explain. */
export function brokenTooOften(rates: readonly number[], bound: number, risk: number): boolean {
  const broken = rates.filter((rate) => rate > bound).length;
  return binomialCdf(broken - 1, rates.length, risk) > 0.99;
}

/** The number that a policy's gate compares with its threshold, for each example. */
export function servedScores(policy, name, examples) {
  return examples.map(scorerIn(policy, name).scoreOf);
}

/** A walk has no tools for `evidence` to read, and is not judged. */
export const GATES_OF_WALKS = GATE_NAMES.filter(({ score }) => score !== 'evidence' && score !== 'judge');

// What a gate can promise. Each risk is one value, named after the setting that bounds it.

import type { Gate } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import {
  type Case,
  fewestToTest,
  learnThenTestThreshold,
  neymanPearsonThreshold,
  PROPOSER_EVERY,
  type RateBound,
} from '../statistics/bounds/thresholds.js';
import type { GateName } from './gates.js';

/** A gate's promise: which rate it bounds, the bound, and how surely that holds. */
export type Bound = Required<Pick<Gate, 'bounds' | 'maxRate' | 'guaranteeLevel'>>;

/** Whether a run ended right, and whether its first answer was. Each is null where a gate has censored it. */
export type Verdicts = { correct: boolean | null; firstCorrect: boolean | null };

export type Risk = {
  /** The verdict that the rate is about. */
  verdictOf(run: Verdicts): boolean | null;
  /** Whether a run with this verdict helps to certify. */
  counts(verdict: boolean | null): boolean;
  /** Whether the gate got a run wrong. Null where the rate is not about that run. */
  violation(run: { fires: boolean; verdict: boolean | null }): boolean | null;
  /** How many runs that count it takes, each of a different task. */
  fewestRuns(bound: RateBound): number;
  /** Null where no threshold can be shown to keep the bound. */
  threshold(cases: readonly Case[], bound: RateBound): number | null;
  /** Of two thresholds, the one with the lower rate. Of two scores, the worse for a run to have. */
  safer(a: number, b: number): number;
  /** How well a gate that keeps the bound serves, given the share of wrong runs that it fires on. */
  merit(caught: number): number;
  /** The promise in words, given a rate such as "at most 5%". */
  describe(rate: string): string;
};

const FIRING_ON_CORRECT_RUNS = {
  counts: (verdict) => verdict === true,
  violation: ({ fires, verdict }) => (verdict ? fires : null),
  fewestRuns: fewestToTest,
  threshold: neymanPearsonThreshold,
  safer: Math.min,
  merit: (caught) => caught,
} satisfies Partial<Risk>;

const RISKS: Record<Bound['bounds'], Risk> = {
  maxNeedlessRecovery: {
    ...FIRING_ON_CORRECT_RUNS,
    verdictOf: ({ firstCorrect }) => firstCorrect,
    describe: (rate) => `it fires on ${rate} of correct runs`,
  },
  maxFalseStop: {
    ...FIRING_ON_CORRECT_RUNS,
    verdictOf: ({ correct }) => correct,
    describe: (rate) => `it stops ${rate} of correct runs`,
  },
  maxAcceptedError: {
    verdictOf: ({ firstCorrect }) => firstCorrect,
    counts: () => true,
    violation: ({ fires, verdict }) => (fires || verdict === null ? null : !verdict),
    fewestRuns: (bound) => Math.ceil((fewestToTest(bound) * PROPOSER_EVERY) / (PROPOSER_EVERY - 1)),
    threshold: learnThenTestThreshold,
    safer: Math.max,
    // The error is bounded either way, so the gate that interferes least is best.
    merit: (caught) => -caught,
    describe: (rate) => `${rate} of accepted answers are wrong`,
  },
};

export function riskOf({ bounds = 'maxNeedlessRecovery' }: Pick<Gate, 'bounds'>): Risk {
  return RISKS[bounds];
}

/** The bound with a share of its risk. Whichever of several gates is chosen keeps `bound` if their shares add up to 1. */
export function withShareOfRisk(bound: Bound, share: number): Bound {
  return { ...bound, guaranteeLevel: 1 - (1 - bound.guaranteeLevel) * share };
}

export function boundOf(settings: Settings, action: GateName['action']): Bound {
  const { guaranteeLevel, maxFalseStop, maxAcceptedError, maxNeedlessRecovery } = settings;
  if (action === 'stop') return { bounds: 'maxFalseStop', maxRate: maxFalseStop, guaranteeLevel };
  return maxAcceptedError === null
    ? { bounds: 'maxNeedlessRecovery', maxRate: maxNeedlessRecovery, guaranteeLevel }
    : { bounds: 'maxAcceptedError', maxRate: maxAcceptedError, guaranteeLevel };
}

export function fewestToCertify(bound: Bound): number {
  return riskOf(bound).fewestRuns(bound);
}

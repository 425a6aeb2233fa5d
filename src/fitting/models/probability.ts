import type { Settings } from '../../contract/settings.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import type { GateName } from '../../decision/gates.js';
import { boundOf, fewestToCertify, riskOf, runsNeeded, splitRisk } from '../../decision/risks.js';
import { FEATURE_NAMES, positionsOf } from '../../scoring/features/features.js';
import { FEATURE_UNIT } from '../../scoring/features/units.js';
import { fitBag } from '../../statistics/models/bag-regression.js';
import type { Candidate } from '../../statistics/models/blend.js';
import { fitLogistic } from '../../statistics/models/logistic.js';
import { baseLogOdds, constant } from '../../statistics/models/predictor.js';
import { fitTrees } from '../../statistics/models/trees.js';
import type { Example } from '../example.js';
import { type Eligible, isRightFor } from '../sample.js';
import { holdOut, tasksThatCount } from './holdout.js';
import { hasEnoughLabels, type Learned, learn, type Positions } from './learn.js';

const RECOVERY: GateName = { action: 'recovery', score: 'probability' };
const STOP: GateName = { action: 'stop', score: 'probability' };

const CORRECT_PER_WRONG = 4;

/** Runs from before a drift count for this many in all, less one for each run since. */
const WORTH_OF_OLD_RUNS = 600;

/** Fits the model behind `probability`, on the states that were labelled. `current` are those since a drift. */
export function learnProbability(
  examples: readonly Example[],
  current: readonly Example[],
  eligible: Eligible,
  settings: Settings,
): Learned | null {
  const oldWorth = WORTH_OF_OLD_RUNS - current.length;
  const used = oldWorth <= 0 && hasEnoughLabels(current) ? current : examples;
  if (!hasEnoughLabels(used)) return null;
  const isCurrent = new Set(current);
  const oldWeight = Math.min(1, Math.max(1, oldWorth) / (examples.length - current.length));
  const tasks = tasksThatCount(RECOVERY, eligible.recovery, settings);
  return learn(used, holdOut(tasks, countToHoldOut(tasks.length, eligible, settings)), {
    sources: ['intent', 'run', 'last', 'mean'],
    candidatesFor: (positions) => candidatesFor(used, positions),
    priorStrength: 14,
    folds: 5,
    rowsOf: (example) => {
      const weight = isCurrent.has(example) ? 1 : oldWeight;
      const final = { x: example.final, y: example.correct, weight };
      if (!example.recovery || example.firstWrong === null) return [final];
      // The model is mostly asked before recovery, so it learns that state too where a draft gives its verdict.
      return [final, { x: example.answer.features, y: isRightFor('recovery', example), weight }];
    },
  });
}

function countToHoldOut(tasks: number, eligible: Eligible, settings: Settings): number {
  const needs = [RECOVERY, STOP].map((name) => {
    const available = tasksThatCount(name, eligible[name.action], settings).length;
    if (available < runsNeeded(name, settings)) return 0;
    return Math.ceil((fewestToCertify(boundOf(settings, name.action)) * tasks) / available);
  });
  const need = Math.max(...needs);
  if (need === 0) return 0;
  const bound = boundOf(settings, 'recovery');
  // Where the tasks allow, enough for its gate to compete with the other scores' gates.
  const toCompete = fewestToCertify(splitRisk(bound, SCORE_NAMES.length));
  // A model learns little from correct runs beyond a few for each wrong one, while its gate gains from all.
  const wrong = eligible.recovery.filter((example) => !isRightFor('recovery', example)).length;
  const spare = Math.min(
    tasks / 2,
    tasks * (1 - (CORRECT_PER_WRONG * wrong) / (eligible.recovery.length - wrong)),
  );
  // A few runs more than the need often reach the next rank.
  const most = Math.floor(Math.max(1.05 * need, spare, riskOf(bound).heldOutShare * tasks));
  return Math.max(need, tasks >= 2 * toCompete ? toCompete : 0, riskOf(bound).fewestAsGoodAs(most, bound));
}

// The learners that compete for a share of the model behind `probability`.

const TREES = { trees: 80, depth: 4, tries: 5, rate: 0.08, penalty: 6 };

const REPORTED = positionsOf('reported', 'reportedLogOdds', 'hasReported');

export function candidatesFor(examples: readonly Example[], { all, named }: Positions): Candidate[] {
  const candidates: Candidate[] = [
    { train: (rows) => fitLogistic(rows, positionsOf('length'), 3), prior: 0.05 },
    { train: (rows) => fitLogistic(rows, positionsOf('evidence'), 3), prior: 0.25 },
    { train: (rows) => fitLogistic(rows, all, 300), prior: 0.15 },
    { train: (rows) => fitTrees(rows, all, TREES), prior: 0.35 },
    { train: (rows) => fitBag(rows, 1.5), prior: 0.45 },
    { train: (rows) => fitBag(rows, 0.2), prior: 0 },
  ];
  // Signals and intents are few and chosen to be telling, so they are shrunk less than the rest.
  if (named.length > 0)
    candidates.push({ train: (rows) => fitLogistic(rows, [...named, ...REPORTED], 5), prior: 0.4 });
  if (!examples.some(({ answer }) => answer.reported !== null)) return candidates;
  const unchanged = FEATURE_NAMES.map((name) => (name === 'reportedLogOdds' ? 1 / FEATURE_UNIT : 0));
  // The agent's own number takes half of the prior, since calibrating on few labels often does harm.
  return [
    ...candidates.map(({ train, prior }) => ({ train, prior: prior / 2 })),
    { train: (rows) => fitLogistic(rows, REPORTED, 0.3), prior: 0.25 },
    { train: () => ({ ...constant(0), weights: unchanged }), prior: 0.25 },
    // These can undo the bias that a share of the unchanged number brings.
    ...[-3, 3].map(
      (shift): Candidate => ({ train: (rows) => constant(baseLogOdds(rows) + shift), prior: 0 }),
    ),
  ];
}

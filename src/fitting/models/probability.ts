import { FEATURE_NAMES, positionsOf } from '../../scoring/features/features.js';
import { FEATURE_UNIT } from '../../scoring/features/units.js';
import { fitBag } from '../../statistics/models/bag-regression.js';
import type { Candidate } from '../../statistics/models/blend.js';
import { fitLogistic } from '../../statistics/models/logistic.js';
import { baseLogOdds, constant } from '../../statistics/models/predictor.js';
import { fitTrees } from '../../statistics/models/trees.js';
import type { Example } from '../example.js';
import { hasEnoughLabels, type Learned, learn, type Positions } from './learn.js';

/** Fits the model behind `probability`, on the states that were labelled. Each example comes with its weight. */
export function learnProbability(weights: ReadonlyMap<Example, number>): Learned | null {
  const examples = [...weights.keys()];
  if (!hasEnoughLabels(examples)) return null;
  return learn(examples, {
    sources: ['intent', 'run', 'last', 'mean'],
    candidatesFor: (positions) => candidatesFor(examples, positions),
    priorStrength: 14,
    folds: 5,
    rowsOf: (example) => {
      const weight = weights.get(example) ?? 0;
      const final = { x: example.final, y: example.correct, weight };
      if (!example.recovery || example.firstCorrect === null) return [final];
      // The model is mostly asked before recovery, so it learns that state too where a draft gives its verdict.
      return [final, { x: example.answer.features, y: example.firstCorrect, weight }];
    },
  });
}

const TREES = { trees: 80, depth: 4, tries: 5, rate: 0.08, penalty: 6 };

const REPORTED = positionsOf('reported', 'reportedLogOdds', 'hasReported');

/** The learners that compete for a share of the model. */
function candidatesFor(examples: readonly Example[], { all, named }: Positions): Candidate[] {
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

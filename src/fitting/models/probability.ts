import { KNOWN, type Known } from '../../contract/vocabulary.js';
import { FEATURE_NAMES, type Features, positionsOf } from '../../scoring/features/features.js';
import { isJudge, knows, without } from '../../scoring/features/known.js';
import { FEATURE_UNIT } from '../../scoring/features/units.js';
import { fitBag } from '../../statistics/models/bag-regression.js';
import type { Candidate } from '../../statistics/models/blend.js';
import { fitLogistic } from '../../statistics/models/logistic.js';
import { baseLogOdds, constant } from '../../statistics/models/predictor.js';
import { fitTrees } from '../../statistics/models/trees.js';
import { isTrusted, withoutJudgeBias } from '../audit.js';
import type { Example } from '../example.js';
import { hasEnoughLabels, type Learned, learn, type Positions, type StateKind } from './learn.js';

/** A model for a state that the agent may never ask in is not worth the time of more runs than this. */
const MOST_RUNS_OF_OTHER_STATES = 2_000;

/**
 * Fits the models behind `probability`, most informed first: one on all that labelled runs usually give, and,
 * by leaving fields out, one for an agent that asks without its answer and one for an agent that gives nothing.
 */
export function learnProbabilities(weights: ReadonlyMap<Example, number>, judgeRefuted: boolean): Learned[] {
  const examples = [...weights.keys()];
  const hasCalls = examples.some(({ steps }) => steps.length > 0);
  return learnFor(examples, weights, (usual) => [
    usual,
    ...[usual.filter((field) => field !== 'result'), []].filter((needs) => needs.length > 0 || hasCalls),
  ]).map(([learned, those]) => (judgeRefuted ? withoutJudgeBias(learned, those) : learned));
}

/** The same with a judge's score, for an agent that gives all or only its answer. No judge marks its own work. */
export function learnWithJudge(weights: ReadonlyMap<Example, number>, judge: Known): Learned[] {
  const examples = [...weights.keys()].filter((run) => isTrusted(run) && knows(run.final, [judge]));
  return learnFor(examples, weights, (usual) =>
    [usual, usual.filter((field) => field === 'result')].map((needs) => [...needs, judge]),
  ).map(([learned]) => learned);
}

/** A model for each distinct kind of state that `kindsOf` gives and that has labels enough, with the runs that taught it. */
function learnFor(
  examples: readonly Example[],
  weights: ReadonlyMap<Example, number>,
  kindsOf: (usual: Known[]) => Known[][],
): [Learned, Example[]][] {
  const giving = (field: Known): number => examples.filter(({ final }) => knows(final, [field])).length;
  const usual = KNOWN.filter((field) => 2 * giving(field) > examples.length);
  // A model learns by itself what to make of a field that most runs lack.
  const optional = KNOWN.filter((field) => !usual.includes(field) && giving(field) > 0);
  const kinds = kindsOf(usual).filter((needs, index, all) => needs.length !== all[index - 1]?.length);
  return kinds.flatMap((needs, index): [Learned, Example[]][] => {
    const state = {
      needs,
      without: KNOWN.filter((field) => !needs.includes(field) && !optional.includes(field)),
    };
    const those = examples
      .filter(({ final }) => knows(final, needs))
      .slice(index && -MOST_RUNS_OF_OTHER_STATES);
    return hasEnoughLabels(those) ? [[learnProbability(those, weights, state), those]] : [];
  });
}

function learnProbability(
  examples: Example[],
  weights: ReadonlyMap<Example, number>,
  state: StateKind,
): Learned {
  const readsConfidence = !state.without.includes('confidence');
  return learn(examples, {
    state,
    sources: ['intent', 'run', 'last', 'mean', ...(state.needs.some(isJudge) ? (['judge'] as const) : [])],
    candidatesFor: (positions) => candidatesFor(readsConfidence, positions),
    priorStrength: 14,
    folds: 5,
    rowsOf: (example) =>
      labelledStatesOf(example)
        .filter(([features]) => knows(features, state.needs))
        .map(([features, y]) => ({
          x: without(features, state.without),
          y,
          weight: weights.get(example) ?? 0,
        })),
  });
}

/** The model is mostly asked before recovery, so it learns that state too where its verdict was seen. */
function labelledStatesOf({
  final,
  correct,
  firstCorrect,
  answers,
  intervention,
}: Example): [Features, boolean][] {
  if (!intervention) return [[final, correct]];
  const first = answers.at(-1)?.features;
  const seen: [Features, boolean][] = first && firstCorrect !== null ? [[first, firstCorrect]] : [];
  // Without a call in between, the final state looks like the first, and its label would pass for the first's.
  return intervention.calls > 0 ? [[final, correct], ...seen] : seen;
}

const TREES = { trees: 80, depth: 4, tries: 5, rate: 0.08, penalty: 6 };

const REPORTED = positionsOf('reported', 'reportedLogOdds', 'hasReported');

/** The learners that compete for a share of the model. */
function candidatesFor(readsConfidence: boolean, { all, named }: Positions): Candidate[] {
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
  if (!readsConfidence) return candidates;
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

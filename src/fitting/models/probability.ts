import { type Known, NEEDS } from '../../contract/vocabulary.js';
import type { Features } from '../../scoring/features/features.js';
import { isJudge, knows, without } from '../../scoring/features/known.js';
import { FEATURE_UNIT } from '../../scoring/features/units.js';
import { isTrusted, withoutJudgeBias } from '../audit.js';
import type { Example } from '../example.js';
import { hasEnoughLabels, type Learned, learn, type StateKind, type Training } from './learn.js';

/** The agent's own number and `evidence` count before any label. Signals and intents are few, and chosen to be telling. */
const PRIORS: Training['priors'] = {
  main: {
    reportedLogOdds: { slope: 0.7 / FEATURE_UNIT, penalty: 3 },
    reported: { penalty: 10 },
    evidence: { slope: 1.2 / FEATURE_UNIT, penalty: 15 },
    length: { penalty: 40 },
  },
  named: { penalty: 12 },
  value: 250,
  step: 40,
  word: 0.8,
  trust: 5,
};

/** A model for a state that the agent may never ask in is not worth the time of more runs than this. */
const MOST_RUNS_OF_OTHER_STATES = 2_000;

/**
 * Fits the models behind `probability`, most informed first: one on all that labelled runs usually give, and,
 * by leaving fields out, one for an agent that asks without its answer and one for an agent that gives nothing.
 */
export function learnProbabilities(weights: ReadonlyMap<Example, number>, judgeRefuted: boolean): Learned[] {
  const examples = [...weights.keys()];
  return learnFor(examples, weights, (usual) => [
    usual,
    ...[usual.filter((field) => field !== 'result'), []].filter(
      (needs) => needs.length > 0 || hasCalls(examples),
    ),
  ]).map(([learned, those]) => (judgeRefuted ? withoutJudgeBias(learned, those) : learned));
}

/** The same with a judge's score, for an agent that gives all or only its answer. No judge marks its own work. */
export function learnWithJudge(weights: ReadonlyMap<Example, number>, judge: Known): Learned[] {
  const examples = [...weights.keys()].filter((run) => isTrusted(run) && knows(run.final, [judge]));
  return learnFor(examples, weights, (usual) =>
    [usual, usual.filter((field) => field === 'result')].map((needs) => [...needs, judge]),
  ).map(([learned]) => learned);
}

const hasCalls = (examples: readonly Example[]): boolean => examples.some(({ steps }) => steps.length > 0);

/** What most of these runs gave. A table of confidences with no calls does not say whether they were final. */
export function usuallyGiven(examples: readonly Example[]): Known[] {
  return NEEDS.filter(
    (field) =>
      (field !== 'finalConfidence' || hasCalls(examples)) &&
      2 * examples.filter(({ final }) => knows(final, [field])).length > examples.length,
  );
}

/** A model for each distinct kind of state that `kindsOf` gives and that has labels enough, with the runs that taught it. */
function learnFor(
  examples: readonly Example[],
  weights: ReadonlyMap<Example, number>,
  kindsOf: (usual: Known[]) => Known[][],
): [Learned, Example[]][] {
  const usual = usuallyGiven(examples);
  // A model learns by itself what to make of a field that most runs lack.
  const optional = NEEDS.filter(
    (field) => !usual.includes(field) && examples.some(({ final }) => knows(final, [field])),
  );
  const kinds = kindsOf(usual).filter((needs, index, all) => needs.length !== all[index - 1]?.length);
  return kinds.flatMap((needs, index): [Learned, Example[]][] => {
    const state = {
      needs,
      without: NEEDS.filter((field) => !needs.includes(field) && !optional.includes(field)),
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
  return learn(examples, {
    state,
    sources: ['intent', 'run', 'last', 'mean', ...(state.needs.some(isJudge) ? (['judge'] as const) : [])],
    priors: PRIORS,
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

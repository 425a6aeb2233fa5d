// The score that a gate compares with its threshold, for each run of a fit.

import type { GateName } from '../decision/gates.js';
import { scoreOf } from '../decision/model.js';
import type { Risk } from '../decision/risks.js';
import type { Features } from '../scoring/features/features.js';
import { unpackStep } from '../scoring/features/packed.js';
import type { Case } from '../statistics/bounds/thresholds.js';
import type { Predictor } from '../statistics/models/predictor.js';
import { type Example, isRight, type Low, lowsOf, type Observation } from './example.js';
import type { Learned } from './models/learn.js';

export type Scorer = {
  name: GateName;
  /** The score takes a model, and there is none. */
  lacksModel: boolean;
  /** The one number that decides whether the gate fires: the score at the first answer, or the lowest of any step. */
  scoreOf(run: Observation | Example): number | null;
  /** The steps at which a stop gate could first fire. */
  lowsOf(example: Example): Low[];
  /** The same scores as the served model gives them, though it has seen these runs. */
  asServed(): Scorer;
};

/** `learned` is the model behind the score, if it takes one. Scores are remembered, since intents read them again. */
export function scorerOf(name: GateName, learned: Learned | null): Scorer {
  const { action, score } = name;
  const isPlain = score === 'reported' || score === 'evidence';
  const known = new Map<Observation, Low[]>();

  /**
   * A run is scored by a model that did not see its task. Runs that look alike get one score from the served
   * model and several from the folds', so a labelled run counts at whichever is worse for the gate.
   */
  function byModel(run: Observation | Example, features: Features): number | null {
    const blind = learned?.blindTo(run.task);
    if (!learned || !blind) return null;
    const unseen = scoreOf(blind, features);
    if (!('correct' in run) || blind === learned.predictor) return unseen;
    return (isRight(run, action) ? Math.min : Math.max)(unseen, scoreOf(learned.predictor, features));
  }

  function read(run: Observation | Example): Low[] {
    if (action === 'recovery')
      return lowsOf([isPlain ? run.answer[score] : byModel(run, run.answer.features)], []);
    if (!('steps' in run)) return [];
    if (isPlain) return run.lows[score];
    if (!learned) return [];
    return lowsOf(
      Array.from(run.costToCome, (_, step) => byModel(run, unpackStep(run.steps, step))),
      run.costToCome,
    );
  }

  function lowsIn(run: Observation | Example): Low[] {
    const lows = known.get(run) ?? read(run);
    known.set(run, lows);
    return lows;
  }

  return {
    name,
    lacksModel: !isPlain && !learned,
    scoreOf: (run) => lowsIn(run).at(-1)?.[0] ?? null,
    lowsOf: lowsIn,
    asServed: () => scorerOf(name, learned && asLearned(learned.predictor)),
  };
}

/** A predictor that is taken not to have seen any run. */
export function asLearned(predictor: Predictor | null | undefined): Learned | null {
  return predictor ? { predictor, blindTo: () => predictor } : null;
}

/**
 * One run of each task, in the order given. Runs of one task are alike, and a guarantee needs
 * independent ones. It is drawn by lot, since a task's first run may differ from its later ones.
 */
export function onePerTask<Run extends Pick<Observation, 'task' | 'lot'>>(runs: readonly Run[]): Run[] {
  const drawn = new Map<string, Run>();
  for (const run of runs) if (run.lot < (drawn.get(run.task)?.lot ?? Infinity)) drawn.set(run.task, run);
  return runs.filter((run) => drawn.get(run.task) === run);
}

export type ScoredCase = Case & Pick<Example, 'task' | 'lot'> & { example: Example };

/** A case for each task with a scored run. Where only correct runs count, a task that may have one gives that. */
export function casesOf(examples: readonly Example[], scorer: Scorer, risk: Risk): ScoredCase[] {
  const cases = examples.flatMap((example): ScoredCase[] => {
    const [score, verdict] = [scorer.scoreOf(example), risk.verdictOf(example)];
    const lot = example.lot + Number(verdict === false && !risk.counts(false));
    return score === null ? [] : [{ score, verdict, task: example.task, lot, example }];
  });
  return onePerTask(cases);
}

// The score that a gate compares with its threshold, for each run of a fit.

import type { GateName } from '../decision/gates.js';
import { scoreOf } from '../decision/model.js';
import type { Risk } from '../decision/risks.js';
import { unpackStep } from '../scoring/features/packed.js';
import type { Case } from '../statistics/bounds/thresholds.js';
import type { Predictor } from '../statistics/models/predictor.js';
import { type Example, type Low, lowsOf, type Observation } from './example.js';
import type { Learned } from './models/learn.js';

export type Scorer = {
  name: GateName;
  /** The score takes a model, and there is none. */
  lacksModel: boolean;
  /** The one number that decides whether the gate fires: the score at the first answer, or the lowest of any step. */
  scoreOf(run: Observation | Example): number | null;
  /** The steps at which a stop gate could first fire. */
  lowsOf(example: Example): Low[];
  /**
   * The same by the served model, though it has seen these runs. Runs that look alike get one score from it
   * and several from the folds' models, so only this shows whether all of them fall below a threshold.
   */
  served: Scorer | null;
};

/** A score that takes a model comes from the one that `predictorFor` gives for the run's task. Scores are remembered. */
function scorerBy(
  name: GateName,
  predictorFor: (task: string) => Predictor | null,
): Omit<Scorer, 'lacksModel' | 'served'> {
  const { action, score } = name;
  const known = new Map<Observation, Low[]>();

  function read(run: Observation | Example): Low[] {
    if (score === 'reported' || score === 'evidence') {
      if (action === 'recovery') return lowsOf([run.answer[score]], []);
      return 'lows' in run ? run.lows[score] : [];
    }
    const predictor = predictorFor(run.task);
    if (!predictor) return [];
    if (action === 'recovery') return lowsOf([scoreOf(predictor, run.answer.features)], []);
    if (!('steps' in run)) return [];
    return lowsOf(
      Array.from(run.costToCome, (_, step) => scoreOf(predictor, unpackStep(run.steps, step))),
      run.costToCome,
    );
  }

  function lowsIn(run: Observation | Example): Low[] {
    const lows = known.get(run) ?? read(run);
    known.set(run, lows);
    return lows;
  }

  return { name, scoreOf: (run) => lowsIn(run).at(-1)?.[0] ?? null, lowsOf: lowsIn };
}

/** Scores each run by a model that did not see its task. `learned` is null for a score that takes no model, or has none yet. */
export function scorerOf(name: GateName, learned: Learned | null): Scorer {
  return {
    ...scorerBy(name, (task) => learned?.blindTo(task) ?? null),
    lacksModel: !learned && (name.score === 'probability' || name.score === 'next'),
    served: learned && servedScorer(name, learned.predictor),
  };
}

export function servedScorer(name: GateName, predictor: Predictor | null): Scorer {
  return { ...scorerBy(name, () => predictor), lacksModel: false, served: null };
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

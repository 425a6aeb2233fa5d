// The score that a gate compares with its threshold, for each run of a fit.

import type { Known } from '../contract/vocabulary.js';
import type { GateName } from '../decision/gates.js';
import { type RunPredictor, scoreOf } from '../decision/model.js';
import type { Risk } from '../decision/risks.js';
import { type Features, unpackStep } from '../scoring/features/features.js';
import { judgeScoreIn, knows } from '../scoring/features/known.js';
import type { Snapshot } from '../scoring/trajectory.js';
import type { Case } from '../statistics/bounds/thresholds.js';
import { type Example, type Minimum, minimaOf, type Observation, type Sampled } from './example.js';
import type { Learned } from './models/learn.js';

export type Scorer = {
  name: GateName;
  /** The score takes a model, and there is none. */
  lacksModel: boolean;
  /** The one number that decides whether the gate fires: the run's lowest, of all the times that it may be asked. */
  scoreOf(run: Observation | Example): number | null;
  /** The steps at which a stop gate could first fire. */
  minimaOf(example: Example): Minimum[];
  /**
   * The same by the served model, though it has seen these runs. Runs that look alike get one score from it
   * and several from the folds' models, so only this shows whether all of them fall below a threshold.
   */
  served: Scorer | null;
};

type Predict = (task: string, features: Features) => number | null;

const noPrediction: Predict = () => null;

/** A model's scores are remembered. */
function scorerBy(
  name: GateName,
  predict: Predict,
  reads: (state: Snapshot) => boolean = () => true,
): Omit<Scorer, 'lacksModel' | 'served'> {
  const { action, score } = name;
  const isPlain = score === 'reported' || score === 'evidence';
  const known = new Map<Observation, Minimum[]>();

  function read(run: Observation | Example): Minimum[] {
    if (action === 'recovery') {
      const scoreIn = (state: Snapshot): number | null =>
        isPlain ? (reads(state) ? state[score] : null) : predict(run.task, state.features);
      const scores = [...(run.judgedAnswers ?? []), ...run.answers].map(scoreIn);
      // A run that answered at once shows at its end what it would have scored, had it given more when it asked.
      return minimaOf(run.ending && scores.at(-1) === null ? [...scores, scoreIn(run.ending)] : scores, []);
    }
    if (!('steps' in run)) return [];
    if (isPlain) return run.minima[score];
    const scores: (number | null)[] = [];
    for (let step = 0; step < run.steps.length; step++)
      scores.push(predict(run.task, unpackStep(run.steps, step)));
    return minimaOf(scores, run.costToCome);
  }

  function minimaIn(run: Observation | Example): Minimum[] {
    if (isPlain) return read(run);
    const minima = known.get(run) ?? read(run);
    known.set(run, minima);
    return minima;
  }

  return { name, scoreOf: (run) => minimaIn(run).at(-1)?.[0] ?? null, minimaOf: minimaIn };
}

/** By the first of the models that the state gives enough to, fitted without the run's task. */
export function heldOutScore(models: readonly Learned[], task: string, features: Features): number | null {
  const predictor = models.find(({ needs }) => knows(features, needs))?.blindTo(task);
  return predictor ? scoreOf(predictor, features) : null;
}

/** `models` is empty for a score that takes none, or has none yet. */
export function scorerOf(name: GateName, models: readonly Learned[]): Scorer {
  return {
    ...scorerBy(name, (task, features) => heldOutScore(models, task, features)),
    lacksModel: models.length === 0 && (name.score === 'probability' || name.score === 'next'),
    served: models.length > 0 ? servedScorer(name, models) : null,
  };
}

/** For an agent whose runs usually end on a confidence. That certifies nothing for a running one, nor the reverse. */
export function reportedScorer(needs: readonly Known[]): Scorer {
  const isFinal = needs.includes('finalConfidence');
  const reads = ({ features }: Snapshot): boolean => knows(features, ['finalConfidence']) === isFinal;
  return {
    ...scorerBy({ action: 'recovery', score: 'reported' }, noPrediction, reads),
    lacksModel: false,
    served: null,
  };
}

export function judgeScorer(judge: string): Scorer {
  const name = { action: 'recovery', score: 'judge' } as const;
  return {
    ...scorerBy(name, (_, features) => judgeScoreIn(features, judge)),
    lacksModel: false,
    served: null,
  };
}

export function servedScorer(
  name: GateName,
  models: readonly { needs: readonly Known[]; predictor: RunPredictor }[],
): Scorer {
  const unchanged = models.map((model) => ({ ...model, blindTo: () => model.predictor }));
  const predict: Predict = (task, features) => heldOutScore(unchanged, task, features);
  return { ...scorerBy(name, predict), lacksModel: false, served: null };
}

/**
 * One run of each task, in the order given. Runs of one task are alike, and a guarantee needs
 * independent ones. It is drawn at random, since a task's first run may differ from its later ones.
 */
export function onePerTask<Run extends Pick<Observation, 'task' | 'draw'>>(runs: readonly Run[]): Run[] {
  const drawn = new Map<string, Run>();
  for (const run of runs) if (run.draw < (drawn.get(run.task)?.draw ?? Infinity)) drawn.set(run.task, run);
  return runs.filter((run) => drawn.get(run.task) === run);
}

export type ScoredCase = Case & Pick<Observation, 'task' | 'draw'> & { run: Sampled };

/**
 * A case for each task with a scored run. A run that lacks the score because a gate stepped in
 * is given the worst, since the runs that a gate lets through all score above it.
 */
export function casesOf(runs: readonly Sampled[], scorer: Scorer, risk: Risk): ScoredCase[] {
  const cases = runs.flatMap((run): ScoredCase[] => {
    const { task, intervention } = run;
    const hidesScores = intervention?.hidesScores && scorer.name.action === 'recovery';
    const seen = intervention?.kind === 'stopped' || hidesScores ? null : scorer.scoreOf(run);
    const isHidden = intervention && (scorer.name.action === 'recovery' || run.correct === null);
    if (seen === null && !isHidden) return [];
    const verdict = seen === null ? null : risk.verdictOf(run);
    // Where only correct runs count, a wrong one is drawn only if its task has no other.
    const isLastResort = verdict === false && !risk.counts(false);
    // A number that changed and ended wrong was spoiled, or wrong twice. The first grows commoner with the score.
    const ordered = seen !== null && verdict === null && intervention?.changed === true;
    return [
      {
        ordered,
        score: seen ?? risk.safer(0, 1),
        verdict,
        task,
        draw: run.draw + (isLastResort ? 1 : 0),
        run,
      },
    ];
  });
  return onePerTask(cases);
}

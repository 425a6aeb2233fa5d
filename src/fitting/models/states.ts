// The kinds of state in which an agent may ask to answer, each with its model and its scores.

import { modeFast } from 'simple-statistics';
import type { Known } from '../../contract/vocabulary.js';
import { buildGates, type PerGate } from '../../decision/gates.js';
import { boundOf } from '../../decision/risks.js';
import type { Features } from '../../scoring/features/features.js';
import { isJudge, judgeIn, knows } from '../../scoring/features/known.js';
import { isTrusted } from '../audit.js';
import type { Example, Observation } from '../example.js';
import type { History } from '../sample.js';
import { judgeScorer, reportedScorer, type Scorer, scorerOf } from '../scorer.js';
import { type Learned, trainingWeights } from './learn.js';
import { learnProbabilities, learnWithJudge, usuallyGiven } from './probability.js';
import { learnStopRule } from './stop-rule.js';

export type State = { needs: Known[]; probability: Learned | undefined; scorers: PerGate<Scorer> };

export type Models = {
  /** The first is the one in which the agent usually asks. */
  states: State[];
  /** Most informed first. */
  probabilities: Learned[];
  stopRule: Learned | null;
  trainedOn: Example[];
  judge: `judge:${string}` | undefined;
};

const RECENT_RUNS = 500;

/** A new judge takes over once it has judged most of this many runs. */
const RECENT_JUDGEMENTS = 100;

export function learnModels({ runs, labelled, lineage, settings, judgeRefuted }: History): Models {
  const weights = trainingWeights(labelled, lineage.driftedAt);
  const trainedOn = [...weights.keys()];
  const unjudged = learnProbabilities(weights, judgeRefuted);
  // The runs that a stop gate lets through mislead the next one, so ungated runs teach it where they can.
  const trusted = trainedOn.filter(isTrusted);
  const ruleOn = (some: Example[]): Learned | null => learnStopRule(some, weights, boundOf(settings, 'stop'));
  const stopRule = ruleOn(trusted.filter(({ ungated }) => ungated)) ?? ruleOn(trusted);
  const byScore = {
    reported: [],
    evidence: [],
    judge: [],
    probability: unjudged,
    next: stopRule ? [stopRule] : [],
  };
  const shared = buildGates((name) => scorerOf(name, byScore[name.score]));

  const endsOnConfidence = usuallyGiven(trainedOn).includes('finalConfidence');

  function stateOf(probability: Learned | undefined, needs = probability?.needs ?? []): State {
    const recovery = {
      ...shared.recovery,
      ...(endsOnConfidence && { reported: reportedScorer(needs) }),
      probability: scorerOf({ action: 'recovery', score: 'probability' }, probability ? [probability] : []),
      judge: judgeScorer(needs.find(isJudge) ?? 'none'),
    };
    return { needs: [...needs], probability, scorers: { ...shared, recovery } };
  }
  const asked = runs.slice(-RECENT_RUNS).flatMap(({ answers }) => answers.at(-1)?.features ?? []);
  const withoutModels = [
    ...(endsOnConfidence ? [stateOf(undefined, ['finalConfidence'])] : []),
    stateOf(undefined),
  ];
  const plain = unjudged.length > 0 ? unjudged.map((each) => stateOf(each)) : withoutModels;

  const judge = commonestJudge(runs);
  const withJudge = judge ? learnWithJudge(weights, judge) : [];
  // Until a model can read the judge, its score has a gate beside the usual ones.
  const { probability, needs } = usualAmong(plain, asked);
  const judged =
    judge && withJudge.length === 0
      ? [stateOf(probability, [...needs, judge])]
      : withJudge.map((each) => stateOf(each));

  const usual = usualAmong([...judged, ...plain], asked, plain[0]);
  const states = [usual, ...[...judged, ...plain].filter((state) => state !== usual)];
  return { states, probabilities: [...withJudge, ...unjudged], stopRule, trainedOn, judge };
}

/** The first that serves most of the states in which the agent asked. */
function usualAmong(states: readonly State[], asked: readonly Features[], otherwise = states[0]): State {
  const isUsual = ({ needs }: State): boolean =>
    2 * asked.filter((each) => knows(each, needs)).length > asked.length;
  return (states.find(isUsual) ?? otherwise) as State;
}

function commonestJudge(runs: readonly Observation[]): Models['judge'] {
  const judges = runs
    .flatMap(({ answers, ending = answers.at(-1) }) => (ending && judgeIn(ending.features)) ?? [])
    .slice(-RECENT_JUDGEMENTS);
  return judges.length > 0 ? modeFast(judges) : undefined;
}

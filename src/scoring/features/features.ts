import type { RunFields } from '../../contract/run.js';
import type { Bag } from '../../statistics/models/bag.js';
import { type Input, logit } from '../../statistics/models/predictor.js';
import { type Scale, scaledValues, toFloat32 } from '../../statistics/models/scales.js';
import { readAnswer } from '../answer/reading.js';
import { evidenceOf } from '../evidence/evidence.js';
import { type RunState, reportedOf, startRunState } from '../run-state.js';
import { meanOf, type Series } from '../series.js';
import { ANSWER_FEATURES, answerValuesOf } from './answer-values.js';
import { judgeOf, type NamedInputs, namedInputsOf } from './named-inputs.js';
import { amountOf, size, unit } from './units.js';

/**
 * What a model knows of a run. The values stand in the order of `FEATURE_NAMES`.
 * Changing what one means needs a new `SCORER_REVISION`.
 */
export type Features = Input & { answerWords?: Bag; named?: NamedInputs };

/** What a run says when it answers. Until then, its latest draft is used. */
export type FinalFields = Pick<RunFields, 'confidence' | 'result' | 'signals' | 'judgement'>;

function mean(series: Series): number {
  return meanOf(series) ?? 0;
}

/** The table of features, for a run as it stands. None reads an id, a label, the outcome or the attempt. */
function namedValuesOf(state: RunState, finalConfidence?: number): Record<string, number> {
  const { counts, featureState, calls } = state;
  const { kinds, scores, statuses } = counts;
  const { args, outputs, matches, hits, said, recent, hashedWords } = featureState;
  const reported = reportedOf(state, finalConfidence);
  const last = calls.at(-1);
  const count = Math.max(1, calls.length);
  return {
    reported: unit(reported ?? 0.5),
    reportedLogOdds: unit(logit(reported ?? 0.5)),
    hasReported: unit(Number(reported !== null)),
    hasFinalConfidence: unit(Number(finalConfidence !== undefined || state.hasDraftConfidence)),
    evidence: unit(evidenceOf(state)),
    length: size(calls.length),

    // What it has spent.
    calls: Math.min(calls.length, 32_000),
    cost: amountOf(counts.cost),
    meanCost: amountOf(counts.cost / count),
    lastCost: amountOf(last?.cost ?? 0),

    // What the agent said along the way.
    firstSaid: unit(said.first),
    lastSaid: unit(said.last),
    lowestSaid: unit(said.lowest),
    highestSaid: unit(said.highest),
    meanSaid: unit(mean(said)),
    recentSaid: unit(recent.said),

    // How its calls went.
    lastScore: unit(scores.last),
    meanScore: unit(mean(scores)),
    recentScore: unit(recent.score),
    emptyShare: unit(statuses.empty / count),
    failedShare: unit(statuses.failed / count),
    errorShare: unit((statuses.error + statuses.rejected) / count),
    recentMisses: unit(recent.misses),
    sinceMiss: size(featureState.sinceMiss),

    // Whether it is getting anywhere.
    repeatedShare: unit(counts.repeated / count),
    convergedShare: unit(counts.converged / count),
    switchShare: unit(featureState.switches / count),
    sinceNovel: size(counts.sinceNovel),
    subjects: size(state.targets.byStem.size),
    editedTargets: size(state.edits.targets),
    mostEdits: size(state.edits.mostEdited?.edits ?? 0),

    // What sort of work it did.
    searches: size(kinds.search + kinds.references),
    reads: size(kinds.read),
    discoveries: size(kinds.discovery),
    edits: size(kinds.edit + kinds.action),
    checks: size(kinds.test + kinds.build + kinds.review),
    otherCalls: size(kinds.shell + kinds.other),

    // How much was asked, and how much came back.
    goalSize: size(featureState.goal.length),
    argsSize: size(args.sum),
    meanArgsSize: size(mean(args)),
    lastArgsSize: size(args.last),
    outputSize: size(outputs.sum),
    meanOutputSize: size(mean(outputs)),
    lastOutputSize: size(outputs.last),
    meanMatches: unit(Math.min(32, mean(matches))),
    lastMatches: unit(Math.min(32, matches.last)),
    meanHits: unit(mean(hits)),
    lastHits: unit(hits.last),
    argsWords: size(hashedWords.asked),
    goalEcho: unit(hashedWords.echoed / (hashedWords.asked + 1)),
  };
}

/** A model stores these, so that it says which features it weighs. */
export const FEATURE_NAMES = [...Object.keys(namedValuesOf(startRunState({}, {}))), ...ANSWER_FEATURES];

/** Where a model finds these features among a run's values. */
export function positionsOf(...names: string[]): number[] {
  return names.map((name) => FEATURE_NAMES.indexOf(name));
}

export function featuresOf(state: RunState, fields: FinalFields = {}): Features {
  const { confidence, result, signals, judgement = state.judgement } = fields;
  const { hashedWords, goal, returned, drafts, named } = state.featureState;
  const answer = result === undefined ? drafts.latest : readAnswer(result, goal, returned);
  const inputs = namedInputsOf(named, signals);
  return {
    values: Object.values(namedValuesOf(state, confidence)).concat(answerValuesOf(answer, drafts)),
    words: hashedWords.bag,
    answerWords: answer?.words,
    named: judgement ? { ...inputs, [judgeOf(judgement)]: judgement.score } : inputs,
  };
}

/** The features as a model reads them. Of the named inputs, it takes those that it has a scale for. */
export function inputOf(
  { values, words, answerWords = '', named }: Features,
  scales: readonly Scale[] = [],
): Input {
  return {
    values: scales.length > 0 ? values.concat(scaledValues(scales, named)) : values,
    words: words + answerWords,
  };
}

// The features of a run's steps in typed arrays, since a fit holds those of 150,000 steps at once.

export type PackedSteps = ReturnType<typeof packSteps>;

const NONE = new Float32Array(0);

export function packSteps(steps: readonly Features[]) {
  const width = (steps[0]?.values.length ?? 0) + 1;
  const names = [...new Set(steps.flatMap(({ named }) => (named ? Object.keys(named) : [])))];
  const packed = {
    length: steps.length,
    /** For each step, its values and then the length of its words. */
    values: new Int16Array(steps.length * width),
    /** The last step's words. An earlier step's are the start of them. */
    words: steps.at(-1)?.words ?? '',
    /** Empty where no step has an answer. */
    answerWords: steps.some((step) => step.answerWords) ? steps.map((step) => step.answerWords) : [],
    names,
    /** For each step, the value under each of `names`, or NaN. */
    named: names.length > 0 ? new Float32Array(steps.length * names.length) : NONE,
  };
  steps.forEach(({ values, words, named }, step) => {
    packed.values.set(values, step * width);
    packed.values[(step + 1) * width - 1] = words.length;
    names.forEach((name, i) => {
      packed.named[step * names.length + i] = toFloat32(named?.[name] ?? Number.NaN);
    });
  });
  return packed;
}

export function unpackStep(packed: PackedSteps, step: number): Features {
  const width = packed.values.length / packed.length;
  const values: number[] = [];
  for (let i = step * width; i < (step + 1) * width; i++) values.push(packed.values[i] ?? 0);
  const words = packed.words.slice(0, values.pop());
  const named: Record<string, number> = {};
  packed.names.forEach((name, i) => {
    const value = packed.named[step * packed.names.length + i] ?? Number.NaN;
    if (!Number.isNaN(value)) named[name] = value;
  });
  return { values, words, answerWords: packed.answerWords[step], named };
}

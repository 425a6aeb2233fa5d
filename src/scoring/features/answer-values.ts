import { type AnswerReading, NO_ANSWER } from '../answer/reading.js';
import { size, unit } from './units.js';

/** The answers that a run would have given along the way. */
export interface Drafts {
  latest?: AnswerReading;
  key?: string;
  /** How often a draft differed from the one before, and how many have been the same since. */
  changes: number;
  repeats: number;
}

export function addDraft(drafts: Drafts, draft: AnswerReading, key: string): void {
  const isSame = drafts.key === key;
  if (drafts.latest && !isSame) drafts.changes++;
  drafts.repeats = isSame ? drafts.repeats + 1 : 0;
  drafts.latest = draft;
  drafts.key = key;
}

function namedValuesOf(answer: AnswerReading, drafts: Drafts): Record<string, number> {
  const { tokens, distinct, newFacts, groundedFacts } = answer;
  return {
    hasAnswer: unit(Number(answer !== NO_ANSWER)),
    answerSize: size(answer.characters),
    answerLines: size(answer.lines),
    answerRepetition: unit((tokens - distinct) / (tokens + 1)),
    answerNumbers: size(answer.numbers),
    endsSentence: unit(Number(answer.endsSentence)),

    // Whether it commits itself.
    hedges: size(answer.hedges),
    refusals: size(answer.refusals),
    blanks: size(answer.blanks),

    // What it takes from the goal, and from the tools.
    answerEcho: unit(answer.fromGoal / (distinct + 1)),
    unusedNames: size(answer.unusedNames),
    unusedNumbers: size(answer.unusedNumbers),
    groundedShare: unit((groundedFacts + 0.5) / (newFacts + 1)),
    ungroundedFacts: size(newFacts - groundedFacts),

    // Whether it has settled.
    draftChanges: size(drafts.changes),
    draftRepeats: size(drafts.repeats),
  };
}

const WITHOUT_ANSWER = namedValuesOf(NO_ANSWER, { changes: 0, repeats: 0 });
export const VALUES_WITHOUT_ANSWER = Object.values(WITHOUT_ANSWER);

export const ANSWER_FEATURES = Object.keys(WITHOUT_ANSWER);

export function answerValuesOf(answer: AnswerReading | undefined, drafts: Drafts): readonly number[] {
  return answer ? Object.values(namedValuesOf(answer, drafts)) : VALUES_WITHOUT_ANSWER;
}

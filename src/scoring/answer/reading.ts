// What one answer's text tells, without any other attempt beside it.

import { type Bag, bagOf } from '../../statistics/models/bag.js';
import { bucketOf, SOURCE } from '../features/hashed-words.js';
import { MOST_ANSWER_WORDS } from '../parameters.js';
import { type Returned, wasReturned } from './returned.js';
import { answerTextOf } from './same.js';
import { forEachToken, pairOf, tokensOf } from './tokens.js';

/** These lists are English. In other languages, the hashed words learn the same from labels. */
const HEDGE =
  /\b(?:may(?:be)?|might|perhaps|possibly|probably|likely|seems?|appears?|approximately|roughly|unclear|uncertain|not (?:sure|certain)|i (?:think|believe|guess|assume)|however|although)\b/g;
const REFUSAL =
  /\b(?:sorry|apologi[sz]e|unfortunately|unable to|not able to|(?:can|could|do|did|does|was)(?: ?not|n?['’]t) (?:find|know|have|help|access|answer|determine|provide|complete|be|able)|no (?:information|results?|data|answer)|not (?:found|available|possible|specified|provided)|failed to)\b/g;
const BLANK = /\b(?:null|none|n\/a|unknown|undefined|todo)\b|""|\[\]|\{\}/g;

const OPENING_TOKENS = 32;

export const NO_ANSWER = {
  words: '' as Bag,
  characters: 0,
  lines: 0,
  tokens: 0,
  hedges: 0,
  refusals: 0,
  /** Places where a value should stand and none does. */
  blanks: 0,
  endsSentence: false,
  /** The rest count different tokens. Facts are names and numbers. */
  distinct: 0,
  numbers: 0,
  fromGoal: 0,
  /** Facts that the goal does not have, and those of them that a tool returned. */
  newFacts: 0,
  groundedFacts: 0,
  /** The goal's facts that the answer leaves out. */
  unusedNames: 0,
  unusedNumbers: 0,
};

export type AnswerReading = typeof NO_ANSWER;

export function readAnswer(answer: unknown, goal: string, returned: Returned): AnswerReading {
  const text = answerTextOf(answer);
  const lowerCase = text.toLowerCase();
  const count = (pattern: RegExp): number => lowerCase.match(pattern)?.length ?? 0;
  const reading: AnswerReading = {
    ...NO_ANSWER,
    characters: text.length,
    lines: count(/\n+/g) + 1,
    hedges: count(HEDGE),
    refusals: count(REFUSAL),
    blanks: count(BLANK),
    endsSentence: /[.!。]/.test(text.slice(-1)),
  };
  const asked = new Set(tokensOf(goal));
  const seen = new Set<number>();
  const buckets = new Set<number>();
  let previous = 1;
  forEachToken(text, (token, kind) => {
    // How an answer opens says much about it, so there the pairs count too.
    if (++reading.tokens <= OPENING_TOKENS) buckets.add(bucketOf(SOURCE.answer, pairOf(previous, token)));
    previous = token;
    if (seen.has(token)) return;
    seen.add(token);
    if (kind === 'number') reading.numbers++;
    else if (buckets.size < MOST_ANSWER_WORDS) buckets.add(bucketOf(SOURCE.answer, token));
    if (asked.has(token)) reading.fromGoal++;
    else if (kind !== 'word') {
      reading.newFacts++;
      if (wasReturned(returned, token)) reading.groundedFacts++;
    }
  });
  forEachToken(goal, (token, kind) => {
    if (kind !== 'word' && !seen.has(token) && asked.delete(token))
      reading[kind === 'name' ? 'unusedNames' : 'unusedNumbers']++;
  });
  return { ...reading, distinct: seen.size, words: bagOf([...buckets]) };
}

// The words of a run, hashed as they go by. They let a model learn what is peculiar to one agent:
// which requests are hard, which tools and turns of phrase go with failure.

import { type Bag, BUCKETS, bagOf } from '../../statistics/models/bag.js';
import { mixIn, pairOf } from '../answer/tokens.js';
import type { Observation } from '../calls/call.js';
import { MOST_ENTRIES, MOST_WORDS } from '../parameters.js';

export type HashedWords = ReturnType<typeof startHashedWords>;

/** A reading in progress: where the words come from, and how much more may be read. */
interface Reading {
  source: number;
  characters: number;
  words: number;
  previous: number;
}

/** Seeds that keep the same word apart in different places. */
export const SOURCE = { goal: 1, args: 2, output: 3, tool: 4, move: 5, intent: 6, answer: 7 } as const;

function hashOf(seed: number, text: string): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = mixIn(hash, text.charCodeAt(i));
  return hash;
}

export function bucketOf(source: number, hash: number): number {
  const salted = hash + Math.imul(source, 0x9e3779b1);
  return (Math.imul(salted ^ (salted >>> 15), 0x85ebca6b) >>> 20) % BUCKETS;
}

function holds({ held }: HashedWords, bucket: number): boolean {
  return ((held[bucket >> 4] ?? 0) & (1 << (bucket & 15))) !== 0;
}

/** Says whether the bucket is new to the bag. */
function add(hashedWords: HashedWords, bucket: number): boolean {
  if (holds(hashedWords, bucket) || hashedWords.size >= MOST_ENTRIES) return false;
  hashedWords.held[bucket >> 4] = (hashedWords.held[bucket >> 4] ?? 0) | (1 << (bucket & 15));
  hashedWords.pending.push(bucket);
  hashedWords.size++;
  return true;
}

function flush(hashedWords: HashedWords): void {
  if (hashedWords.pending.length === 0) return;
  hashedWords.bag += bagOf(hashedWords.pending);
  hashedWords.pending = [];
}

function takeWord(hashedWords: HashedWords, reading: Reading, word: number): void {
  const { source, previous } = reading;
  const isNew = add(hashedWords, bucketOf(source, word));
  if (source === SOURCE.args) {
    if (previous !== 0) add(hashedWords, bucketOf(source, pairOf(previous, word)));
    if (isNew) hashedWords.asked++;
    if (isNew && holds(hashedWords, bucketOf(SOURCE.goal, word))) hashedWords.echoed++;
  }
  reading.previous = word;
  reading.words = hashedWords.size < MOST_WORDS ? reading.words - 1 : 0;
}

/**
 * A word is two letters or more, in any case. Digits part words, so numbers and most identifiers
 * leave nothing. In scripts without spaces, which start at U+2E80, every two characters make one.
 */
function readText(hashedWords: HashedWords, reading: Reading, text: string): void {
  const end = Math.min(text.length, reading.characters);
  let word = 0;
  let letters = 0;
  for (let i = 0; i <= end && reading.words > 0; i++) {
    const code = i < end ? text.charCodeAt(i) | 32 : 0;
    const isLetter = (code >= 97 && code <= 122) || code > 191;
    if (isLetter) {
      word = mixIn(word, code);
      letters++;
    }
    if (isLetter && (code < 0x2e80 || letters < 2)) continue;
    if (letters > 1) takeWord(hashedWords, reading, word);
    word = letters = 0;
  }
  reading.characters -= end + 1;
}

/** Keys are read in order of name, because a database may hand them back in any. */
function readValue(hashedWords: HashedWords, reading: Reading, value: unknown): void {
  if (typeof value === 'string') readText(hashedWords, reading, value);
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value).sort()) {
    const item = (value as Record<string, unknown>)[key];
    if (reading.characters <= 0 || reading.words <= 0) return;
    if (item === undefined) continue;
    readText(hashedWords, reading, key);
    readValue(hashedWords, reading, item);
  }
}

export function startHashedWords(goal: string, intent: string) {
  const hashedWords = {
    bag: '' as Bag,
    /** Buckets on their way into the bag. Adding them one by one would leave a long chain of strings. */
    pending: [] as number[],
    size: 0,
    /** How many of the bag's first entries are the intent's and the goal's. */
    fromGoal: 0,
    /** One bit for each bucket in the bag. */
    held: new Array<number>(BUCKETS / 16).fill(0),
    /** The hash of the previous call's kind and status. */
    lastMove: 0,
    /** How many different words the arguments have had, and how many of them the goal has too. */
    asked: 0,
    echoed: 0,
  };
  add(hashedWords, bucketOf(SOURCE.intent, hashOf(0, intent)));
  readText(hashedWords, { source: SOURCE.goal, characters: 500, words: 64, previous: 0 }, goal);
  flush(hashedWords);
  hashedWords.fromGoal = hashedWords.size;
  return hashedWords;
}

export function addWordsOf(hashedWords: HashedWords, { event, tool, kind, status }: Observation): void {
  const outcome = hashOf(0, status);
  const used = hashOf(outcome, tool);
  // A second use of a tool is an entry of its own.
  if (!add(hashedWords, bucketOf(SOURCE.tool, used))) add(hashedWords, bucketOf(SOURCE.tool, mixIn(used, 2)));
  const move = hashOf(outcome, kind);
  add(hashedWords, bucketOf(SOURCE.move, pairOf(hashedWords.lastMove, move)));
  hashedWords.lastMove = move;
  if (hashedWords.size < MOST_WORDS) {
    readValue(hashedWords, { source: SOURCE.args, characters: 200, words: 40, previous: 0 }, event.args);
    // How an output opens says whether it is a result or an excuse. The rest is subject matter.
    readValue(hashedWords, { source: SOURCE.output, characters: 40, words: 2, previous: 0 }, event.output);
  }
  flush(hashedWords);
}

// An attempt, reduced to the sets by which it is compared with others. No one view suits all answers.

import { bagSize, bucketAt } from '../../statistics/models/bag.js';
import { answerKeyOf, answerTextOf, withPlainNumbers } from '../answer/same.js';
import { forEachToken, mixIn, pairOf, tokensOf } from '../answer/tokens.js';
import { textOf } from '../calls/arguments.js';
import type { Observation } from '../calls/call.js';
import { fingerprint } from '../calls/fingerprint.js';
import { isChange } from '../calls/kinds.js';
import { type HashedWords, startHashedWords } from '../features/hashed-words.js';
import type { RunState } from '../run-state.js';
import { caseless } from '../words.js';
import { type MinHash, minHashOf } from './min-hash.js';

const viewsOf = <Members extends object>(members: Members) => Object.keys(members) as (keyof Members)[];

export const ANSWER_VIEWS = viewsOf(answerMembers('', ''));
export const ACTION_VIEWS = viewsOf(actionMembers(startActions(), startHashedWords('', '')));
export const VIEWS = [...ANSWER_VIEWS, ...ACTION_VIEWS] as const;

export type View = (typeof VIEWS)[number];
export type Sketch = Record<View, MinHash>;

/** Without a `result`, the run's latest draft is its answer. */
export function sketchOf(state: RunState, result: unknown = state.draft?.draft): Sketch {
  const { goal, actions, hashedWords } = state.featureState;
  const members = { ...answerMembers(answerTextOf(result), goal), ...actionMembers(actions, hashedWords) };
  return Object.fromEntries(VIEWS.map((view) => [view, minHashOf(members[view])])) as Sketch;
}

function answerMembers(text: string, goal: string) {
  const [tokens, numbers]: [number[], number[]] = [[], []];
  const plain = withPlainNumbers(text);
  forEachToken(plain, (token, kind) => {
    tokens.push(token);
    if (kind === 'number') numbers.push(token);
  });
  // Every attempt repeats the goal, which is no sign that they agree. But an answer may be one of the goal's own options.
  const asked = new Set(tokensOf(withPlainNumbers(goal)));
  const withoutGoal = (all: number[]): number[] => {
    const own = all.filter((token) => !asked.has(token));
    return own.length > 0 ? own : all;
  };
  const lastLine = plain.split('\n').findLast((line) => /[\p{L}\p{N}]/u.test(line)) ?? plain;
  const asOne = (part: string): number[] => (text === '' ? [] : [fingerprint(answerKeyOf(part))]);
  return {
    whole: asOne(text),
    ending: asOne(lastLine),
    lastLine: withoutGoal(tokensOf(lastLine)),
    lastNumber: numbers.slice(-1),
    numbers: withoutGoal(numbers),
    words: withoutGoal(tokens),
    wordPairs: tokens.map((token, i) => pairOf(tokens[i - 1] ?? 0, token)),
    trigrams: trigramsOf(text),
  };
}

/** Of characters, so that they see punctuation, which matters in code, and words that are spelt nearly alike. */
function trigramsOf(text: string): number[] {
  const spaced = ` ${caseless(text).replace(/\s\s+|[^\S ]/g, ' ')} `;
  const trigrams: number[] = [];
  for (let i = 2; i < spaced.length; i++) {
    trigrams.push(
      mixIn(mixIn(mixIn(1, spaced.charCodeAt(i - 2)), spaced.charCodeAt(i - 1)), spaced.charCodeAt(i)),
    );
  }
  return trigrams;
}

function actionMembers(actions: Actions, { bag, fromGoal }: HashedWords) {
  const { named, changes, lastArgs, lastArgsOnTarget, lastOutput } = actions;
  const namesOf = ({ target, hits }: (typeof named)[number]): number[] =>
    [...new Set(target ? [target, ...hits] : hits)].map(fingerprint);
  const onTargets = named.filter(({ target }) => target);
  const names = named.flatMap(namesOf).sort((a, b) => a - b);
  return {
    targets: onTargets.flatMap(namesOf),
    lastTarget: onTargets.slice(-1).map(({ target }) => fingerprint(target)),
    recurring: names.filter((name, i) => name === names[i - 1]),
    changes: changes.flatMap((args) => tokensOf(textOf(args))),
    callWords: Array.from({ length: bagSize(bag) - fromGoal }, (_, i) => bucketAt(bag, fromGoal + i)),
    lastArgs: tokensOf(textOf(lastArgs)),
    lastArgsOnTarget: tokensOf(textOf(lastArgsOnTarget)),
    lastOutput: tokensOf(textOf(lastOutput)),
    lastHits: named.findLast(({ hits }) => hits.length > 0)?.hits.map(fingerprint) ?? [],
  };
}

/** What a run did, for comparing it with other attempts. Texts are kept as they came, and read only then. */
export interface Actions {
  /** Of its latest successful calls that named anything: what each acted on, and the first things that it found. */
  named: { target: string | undefined; hits: string[] }[];
  /** The arguments of its latest edits. */
  changes: unknown[];
  /** Each from the latest call that had any. */
  lastArgs: unknown;
  lastArgsOnTarget: unknown;
  lastOutput: unknown;
}

const MOST_CALLS = 32;
const MOST_HITS = 16;
const MOST_CHANGES = 4;

export function startActions(): Actions {
  return { named: [], changes: [], lastArgs: undefined, lastArgsOnTarget: undefined, lastOutput: undefined };
}

export function noteAction(actions: Actions, { event, kind, status, target, hits }: Observation): void {
  const { named, changes } = actions;
  actions.lastArgs = event.args ?? actions.lastArgs;
  actions.lastOutput = event.output ?? actions.lastOutput;
  if (status !== 'ok') return;
  if (target) actions.lastArgsOnTarget = event.args ?? actions.lastArgsOnTarget;
  if (target || hits.length > 0)
    named.push({ target: target?.text, hits: hits.slice(0, MOST_HITS).map(({ text }) => text) });
  if (isChange(kind)) changes.push(event.args);
  if (named.length > MOST_CALLS) named.shift();
  if (changes.length > MOST_CHANGES) changes.shift();
}

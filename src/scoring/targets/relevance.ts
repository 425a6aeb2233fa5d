import { LIMITS } from '../../contract/limits.js';
import { textOf } from '../calls/arguments.js';
import type { Observation } from '../calls/call.js';
import { isFinder } from '../calls/kinds.js';
import { DISTINCTIVE_LENGTH, MOST_SEARCH_OUTPUTS, SHORTEST_NAME } from '../parameters.js';
import type { RunState } from '../run-state.js';
import { caseless, isAscii, runTogether } from '../words.js';
import type { Target } from './targets.js';

/** How relevant a read is to the task, and why. */
export interface Relevance {
  relevance: number;
  reason: string;
}

/** The output of a recent search that listed no `hits`. */
export interface SearchOutput {
  tool: string;
  output: string;
}

const NAMED_BY_GOAL: Relevance = { relevance: 0.7, reason: 'read something that the goal names' };
const UNRELATED_READ: Relevance = {
  relevance: 0,
  reason: 'read something tied to neither a search nor the goal',
};

/** Remembers what a successful search or references call returned. */
export function noteFinds(
  searchOutputs: SearchOutput[],
  { event, tool, kind, target, hits }: Observation,
): void {
  if (!isFinder(kind)) return;
  const finder = tool || kind;
  for (const hit of hits) hit.subject.locatedBy ??= finder;
  if (target) target.subject.locatedBy ??= finder;
  if (hits.length > 0 || event.output === undefined) return;
  searchOutputs.push({ tool: finder, output: textOf(event.output).slice(0, LIMITS.textCharacters) });
  if (searchOutputs.length > MOST_SEARCH_OUTPUTS) searchOutputs.shift();
}

/** Whether `part` stands in `text` at any place that `fits`. */
function occurs(text: string, part: string, fits: (start: number, end: number) => boolean): boolean {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1))
    if (fits(at, at + part.length)) return true;
  return false;
}

/** Whether output holds a name whole: not `a.ts` within `data.ts`. */
function lists(output: string, name: string): boolean {
  return occurs(output, name, (start, end) => !/[\w-]/.test(output.charAt(start - 1) + output.charAt(end)));
}

function searchThatListed({ text, name }: Target, searchOutputs: SearchOutput[]): SearchOutput | undefined {
  if (searchOutputs.length === 0 || text.length < SHORTEST_NAME) return undefined;
  // A search tends to print relative paths, and a read to take absolute ones.
  const shown = name.extension ? text.split('/').slice(-2).join('/') : text;
  return searchOutputs.find(({ output }) => lists(output, shown));
}

export function relevanceOf({ event, target }: Observation, { goal, searchOutputs }: RunState): Relevance {
  if (event.relevance !== undefined) {
    return { relevance: event.relevance, reason: `read something posted as ${event.relevance} relevant` };
  }
  if (!target) return UNRELATED_READ;
  const finder = target.subject.locatedBy ?? searchThatListed(target, searchOutputs)?.tool;
  if (finder) return { relevance: 1, reason: `read something that ${finder} located` };
  return goalNames(goal, target) ? NAMED_BY_GOAL : UNRELATED_READ;
}

/** The request, in the two forms that names are looked up in. */
export interface Goal {
  text: string;
  /** Made when first needed. */
  joined: string | undefined;
}

export function startGoal(goal = ''): Goal {
  return { text: caseless(goal.slice(0, LIMITS.textCharacters)), joined: undefined };
}

function hasWord(text: string, word: string): boolean {
  const endsWord = (end: number): boolean => /^(?:e?s|ed|ing)?(?![a-z\d])/.test(text.slice(end, end + 4));
  return occurs(text, word, (start, end) => !/[a-z\d]/.test(text.charAt(start - 1)) && endsWord(end));
}

/** `order12` is not in "order 123". */
function hasRun(text: string, run: string): boolean {
  return occurs(text, run, (_, end) => !/\d\d/.test(text.slice(end - 1, end + 1)));
}

function isDistinctive(stem: string): boolean {
  const isKey = stem.length > 3 && /[a-z]\d|\d[a-z]/.test(stem);
  return stem.length >= DISTINCTIVE_LENGTH || isKey || !isAscii(stem);
}

/** Whether the goal holds this stem, in the singular or the plural and however its words are parted. */
function goalMentions(goal: Goal, stem: string): boolean {
  if (stem.length < 2) return false;
  if (!isDistinctive(stem)) return hasWord(goal.text, stem.length > 3 ? stem.replace(/s$/, '') : stem);
  goal.joined ??= runTogether(goal.text);
  return hasRun(goal.joined, stem.replace(/(?:ies|y|s)$/, ''));
}

/** Whether the goal spells out this very file or page, as "Summarise CHANGES.md" does. */
export function goalSpellsOut({ text }: Goal, { name }: Target): boolean {
  const { path, extension } = name;
  if (extension) return hasWord(text, path.slice(path.lastIndexOf('/') + 1));
  return path.includes('/') && hasWord(text, path);
}

function goalNames(goal: Goal, { subject, name }: Target): boolean {
  subject.inGoal ??= goalMentions(goal, name.stem);
  return subject.inGoal;
}

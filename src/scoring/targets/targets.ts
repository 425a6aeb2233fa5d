import { endOf } from '../calls/arguments.js';
import { MOST_EXTENSIONS, MOST_HITS_READ, MOST_TARGETS } from '../parameters.js';
import { runTogether } from '../words.js';
import { type Name, parseName, samePlace } from './names.js';

/** What calls can agree on: a class, its header and its source file are one subject. */
export interface Subject {
  /** The best score that each tool gave it. */
  sources: { tool: string; kind: string; score: number }[];
  /** The search or references tool that first returned it. */
  locatedBy: string | undefined;
  /** Whether the goal names it; worked out when first asked. */
  inGoal: boolean | undefined;
}

/** One file, page, table or record, under all its spellings. */
export interface Target {
  /** As it was first written. */
  text: string;
  name: Name;
  subject: Subject;
  edits: number;
  read: boolean;
  /** Whether a successful call has touched or returned it. */
  seen: boolean;
  /** Other targets of this file name, by the next folder out. */
  namesakes: Map<string, Target> | undefined;
}

export interface Targets {
  bySpelling: Map<string, Target>;
  /** The first target with each extension. They share a subject. */
  byStem: Map<string, Target[]>;
}

export function startTargets(): Targets {
  return { bySpelling: new Map(), byStem: new Map() };
}

function newTarget(text: string, name: Name, shared?: Subject): Target {
  const subject = shared ?? { sources: [], locatedBy: undefined, inGoal: undefined };
  return { text, name, subject, edits: 0, read: false, seen: false, namesakes: undefined };
}

/** Files of one name in different folders are different things. Walks outward until the paths part. */
function amongNamesakes(first: Target, text: string, name: Name): Target {
  const folders = name.path.split('/').slice(0, -1);
  let known = first;
  const place = runTogether(name.path);
  while (!samePlace(runTogether(known.name.path), place)) {
    const folder = folders.pop() ?? name.path;
    known.namesakes ??= new Map();
    const next = known.namesakes.get(folder) ?? newTarget(text, name);
    known.namesakes.set(folder, next);
    known = next;
  }
  // Keep the fuller path, so that a bare `util.ts` does not match the files of two folders.
  if (name.path.length > known.name.path.length) known.name = name;
  return known;
}

function identify(targets: Targets, text: string): Target {
  const name = parseName(text);
  const family = targets.byStem.get(name.stem);
  const namesake = family?.find((known) => known.name.extension === name.extension);
  if (namesake) return amongNamesakes(namesake, text, name);
  const target = newTarget(text, name, family?.[0]?.subject);
  if (!family) targets.byStem.set(name.stem, [target]);
  else if (family.length < MOST_EXTENSIONS) family.push(target);
  return target;
}

/** The run's one record of whatever `text` names. */
export function targetNamed(targets: Targets, text: string): Target {
  let target = targets.bySpelling.get(text);
  if (!target) {
    target = identify(targets, text);
    targets.bySpelling.set(text, target);
  }
  return target;
}

/** What a call returned. Once the run knows very many things, only those among them. */
export function targetsOfHits(targets: Targets, hits: readonly string[]): Target[] {
  const found: Target[] = [];
  for (const hit of hits.slice(0, MOST_HITS_READ)) {
    const text = endOf(hit);
    if (targets.bySpelling.size < MOST_TARGETS || targets.bySpelling.has(text))
      found.push(targetNamed(targets, text));
  }
  return found;
}

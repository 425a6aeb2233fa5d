import type { Observation } from '../calls/call.js';
import { isFinder } from '../calls/kinds.js';
import type { Material } from '../targets/names.js';
import { type Goal, goalSpellsOut } from '../targets/relevance.js';

/** How far a run has looked into its subject. */
export type Research = ReturnType<typeof startResearch>;

export function startResearch() {
  return {
    /** Successful searches, references calls and reads, not counting a second read of one target. */
    lookups: 0,
    /** The different files read, by what they hold. */
    read: { code: 0, declaration: 0, document: 0, data: 0 } satisfies Record<Material, number>,
    /** It read the very file or page that the goal asks about. */
    readWhatWasAsked: false,
    searched: false,
    foundCode: false,
    foundReferences: false,
  };
}

/** Takes a successful call that is no repeat, and says whether it brought the run anything new. */
export function noteResearch(research: Research, { kind, target, hits }: Observation, goal: Goal): boolean {
  let unseen = false;
  for (const hit of hits) {
    unseen ||= !hit.seen;
    hit.seen = true;
    research.foundCode ||= hit.name.material === 'code' || hit.name.material === 'declaration';
  }
  if (target) target.seen = true;
  if (isFinder(kind)) research.searched = true;
  if (kind === 'references') research.foundReferences = true;
  if (isFinder(kind) || (kind === 'read' && !target?.read)) research.lookups++;
  if (kind === 'read' && target && !target.read) {
    target.read = true;
    research.readWhatWasAsked ||= goalSpellsOut(goal, target);
    if (target.name.material) research.read[target.name.material]++;
  }
  const onlyLists = hits.length > 0 && (isFinder(kind) || kind === 'discovery');
  return unseen || !onlyLists;
}

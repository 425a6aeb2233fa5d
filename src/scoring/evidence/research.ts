import type { Observation } from '../calls/call.js';
import { isFinder } from '../calls/kinds.js';
import { FEWEST_LOOKUPS } from '../parameters.js';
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

/** Code is explained by its implementation and one more view of it, since not every project has both of the others. */
function missingFromCode({ read, foundReferences, lookups }: Research): string[] {
  const implementation = read.code > 0;
  const callers = foundReferences || read.code > 1;
  const documents = read.document > 0;
  if (implementation && (callers || documents) && lookups >= FEWEST_LOOKUPS) return [];
  const missing = [
    implementation ? '' : 'the implementation',
    callers ? '' : 'callers',
    documents ? '' : 'design documents',
  ];
  return missing.filter(Boolean);
}

/** What the run has yet to read, if it is to explain its subject. */
export function missingFrom(research: Research): string[] {
  const { read, foundCode, lookups, searched } = research;
  if (research.readWhatWasAsked) return [];
  if (read.code + read.declaration > 0 || (foundCode && read.document + read.data === 0)) {
    return missingFromCode(research);
  }
  // A record fetched by its key is the whole source; a search result is one of many.
  return (searched || read.document > 0) && lookups < FEWEST_LOOKUPS ? ['a second source'] : [];
}

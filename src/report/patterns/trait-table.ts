// The traits of many runs, as columns of hashes beside the run table's.

import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { entryOf, NumberList } from '../aggregate/counting.js';
import type { RunSummary } from '../summary/summary.js';
import { traitsOf } from './traits.js';

/** What a code stands for. An error's example is its first. */
export type Named = { id: string; runs: number; error?: { tool: string; kind: string; example: string } };

export type TraitTable = ReturnType<typeof startTraitTable>;

export function startTraitTable() {
  return {
    /** Each run's traits, end to end, and how many each run has. */
    codes: new NumberList(Int32Array),
    counts: new NumberList(Int32Array),
    /** For each error among the codes, in their order: how many calls met it, and whether it stayed unresolved. */
    errorCalls: new NumberList(Int32Array),
    unresolved: new NumberList(Int32Array),
    names: new Map<number, Named>(),
    /** The names of the tasks that have a wrong run. */
    wrongTasks: new Map<number, string>(),
  };
}

/** An error's code is odd, and any other's even. */
function codeOfTrait(id: string): number {
  return (fingerprint(id) << 1) | Number(id.startsWith('error:'));
}

export const isErrorCode = (code: number): boolean => (code & 1) === 1;

export function tallyTraits(table: TraitTable, run: RunSummary, correct: boolean | null): void {
  const traits = traitsOf(run);
  let errors = 0;
  for (const id of traits) {
    const code = codeOfTrait(id);
    const error = isErrorCode(code) ? run.errors?.[errors++] : undefined;
    table.codes.push(code);
    if (error) {
      table.errorCalls.push(error[3]);
      table.unresolved.push(Number(error[4]));
    }
    const named = entryOf(table.names, code, (): Named => ({ id, runs: 0 }));
    named.runs++;
    if (error) named.error ??= { tool: error[0], kind: error[1], example: error[2] };
  }
  table.counts.push(traits.length);
  if (correct === false && run.taskName !== undefined) table.wrongTasks.set(run.task, run.taskName);
}

const MOST_NAMES = { errors: 100, others: 800 };

/** Forgets what the rarest codes stand for, since errors and words have no end. Their counts stay exact. */
export function forgetRareNames({ names }: TraitTable): void {
  const room = { ...MOST_NAMES };
  for (const [code] of [...names].sort(([, a], [, b]) => b.runs - a.runs))
    if (room[isErrorCode(code) ? 'errors' : 'others']-- <= 0) names.delete(code);
}

/** Calls `visit` for each trait of each run, or of those from `firstRow` on. */
export function forEachTrait(
  { codes, counts }: TraitTable,
  visit: (code: number, row: number) => void,
  firstRow = 0,
): void {
  const [all, sizes] = [codes.values, counts.values];
  for (let row = 0, at = 0; row < sizes.length; row++) {
    const end = at + (sizes[row] ?? 0);
    if (row < firstRow) at = end;
    for (; at < end; at++) visit(all[at] ?? 0, row);
  }
}

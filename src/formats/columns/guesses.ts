// The names under which other tools write our fields.
import { quoted } from '../../contract/text.js';
import { flag } from '../options.js';
import type { Warn } from '../raw-item.js';
import { type Field, keyOf } from './fields.js';

/** The likeliest first. `answer` is often the expected answer, and `reward` or `score` a grade, so they come last. */
const USUAL: Partial<Record<Field, string>> = {
  correct:
    'is_correct correctness passed pass success is_success succeeded resolved is_resolved solved verdict exact_match utility grade reward reward_info.reward score',
  confidence: 'conf confidence_score certainty probability prob p_true p_correct',
  messages: 'traj trajectory transcript conversation conversations chat_history history steps contents',
  goal: 'question instruction problem_statement problem prompt query input',
  result: 'model_answer predicted_answer final_answer prediction response completion output answer',
  task: 'task_id task_name instance_id question_id problem_id',
  at: 'date timestamp datetime created_at started_at start_time',
};

const GUESSES = Object.entries(USUAL).map(
  ([field, names]) => [field as Field, [field, ...names.split(' ')].map(keyOf)] as const,
);

/** A field that does the same job leaves no room for a guess. */
const STAND_INS: Partial<Record<Field, Field>> = { correct: 'labels', messages: 'events' };

/** A guess stands if at least this share of its column's values fit the field. */
const LEAST_FIT = 0.95;

export function usualFieldOf(heading: string): Field | undefined {
  const key = keyOf(heading);
  return GUESSES.find(([, keys]) => keys.includes(key))?.[0];
}

/** The heading to try for each field that the file lacks. `spare` are the headings that nothing else reads. */
export function guessFields(spare: string[], has: (field: Field) => boolean): Map<Field, string> {
  const byKey = new Map(spare.map((heading) => [keyOf(heading), heading]));
  const guesses = new Map<Field, string>();
  for (const [field, keys] of GUESSES) {
    const heading = byKey.get(keys.find((key) => byKey.has(key)) ?? '?');
    if (heading !== undefined && !has(field) && !has(STAND_INS[field] ?? field)) guesses.set(field, heading);
  }
  // Beside a transcript, which has the agent's own answer, this is the expected one.
  if ((has('messages') || guesses.has('messages')) && keyOf(guesses.get('result') ?? '') === 'answer')
    guesses.delete('result');
  return guesses;
}

/** How a guessed column's values fit its field. */
export type Fit = { fits: number; misfits: number; example?: string };

/** Says what became of each guess, and gives those that stand. */
export function settleGuesses(
  guesses: Map<Field, string>,
  fits: Map<Field, Fit>,
  warn: Warn,
): Map<Field, string> {
  const kept = new Map<Field, string>();
  for (const [field, heading] of guesses) {
    const { fits: good = 0, misfits = 0, example } = fits.get(field) ?? {};
    if (good > 0 && good >= LEAST_FIT * (good + misfits)) kept.set(field, heading);
    else if (example) warn(`${quoted(heading)} was not read as "${field}", since ${example}`);
  }
  if (kept.size > 0) {
    const pairs = [...kept].map(([field, heading]) => `${field}=${heading}`).join(',');
    warn(`guessed ${pairs}; to change a guess, pass ${flag('columns', 'FIELD=NAME')}, with no NAME for none`);
  }
  return kept;
}

/** `misfit` says why a value does not fit. */
export function countFit(fits: Map<Field, Fit>, field: Field, misfit: string | undefined): void {
  const fit = fits.get(field) ?? { fits: 0, misfits: 0 };
  fit[misfit === undefined ? 'fits' : 'misfits']++;
  fit.example ??= misfit;
  fits.set(field, fit);
}

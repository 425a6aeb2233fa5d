// A tracing tool keeps any number of scores on a trace. One of them may be its verdict.
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import type { LabelSource } from '../../contract/vocabulary.js';
import { readFlag } from '../columns/cells.js';
import { mappingOf } from '../columns/mapping.js';
import { flag } from '../options.js';
import type { Warn } from '../raw-item.js';
import { listed } from '../warnings.js';

/** A grade of a trace, or of one of its spans. `isAverage`: it sums up others, whose givers it does not name. */
export type Score = {
  name: string;
  value: unknown;
  trace: string | undefined;
  span?: string | undefined;
  isAverage?: boolean;
  label?: { source?: LabelSource | undefined; at?: unknown; note?: unknown; by?: unknown };
};

/** By name: the scores that say yes or no, and whether there are others. */
export type Scores = Map<string, { yesOrNo: Score[]; hasOthers: boolean }>;

export function addScore(scores: Scores, score: Score): void {
  if ((score.value ?? '') === '') return;
  const named = scores.get(score.name) ?? { yesOrNo: [], hasOthers: false };
  scores.set(score.name, named);
  const value = readFlag(score.value);
  if (value === undefined) named.hasOthers = true;
  else named.yesOrNo.push({ ...score, value });
}

/** Under such a name, yes means that the run went wrong. */
const NAMES_A_FAULT =
  /halluc|toxic|error|^fail|refus|violat|unsafe|harmful|incorrect|wrong|inject|jailbreak|escalat/i;

/** The scores of the name that the user gives, or else of the only one that says yes or no. */
export function verdictsAmong(scores: Scores, columns: string | undefined, warn: Warn): Score[] {
  const { fields, signals } = mappingOf(columns);
  if (signals.size + fields.size > Number(fields.has('correct')))
    warn('of traces, --columns can name only the score that is "correct"');
  const fitting = [...scores].flatMap(([name, { hasOthers }]) =>
    hasOthers || NAMES_A_FAULT.test(name) ? [] : name,
  );
  const chosen = fields.get('correct') ?? (fitting.length === 1 ? fitting[0] : undefined);
  const names = listed([...scores.keys()]);
  const remedy = `pass ${flag('columns', `correct=${fitting.find((name) => name !== chosen) ?? 'NAME'}`)}`;
  if (chosen && !scores.has(chosen))
    throw new Problem(422, `no score ${quoted(chosen)} among ${names || 'these traces'}; ${remedy}`);
  if (chosen && !fields.has('correct'))
    warn(
      `guessed that the score ${quoted(chosen)} is the verdict; for another, ${remedy}, with no NAME for none`,
    );
  if (chosen === undefined && names)
    warn(`no one of the scores ${names} is plainly the verdict; to choose it, ${remedy}`);

  const { yesOrNo = [], hasOthers } = scores.get(chosen ?? '') ?? {};
  if (hasOthers) warn(`values of ${quoted(chosen)} that are neither right nor wrong give no label`);
  const itemised = new Set(
    yesOrNo.flatMap(({ isAverage, trace, span }) => (isAverage ? [] : (trace ?? span))),
  );
  return yesOrNo.filter(({ isAverage, trace }) => !(isAverage && itemised.has(trace)));
}

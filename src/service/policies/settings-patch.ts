import { Problem } from '../../contract/problem.js';
import { type Settings, settingsPatchSchema } from '../../contract/settings.js';
import { jsonIn, storableJson } from '../../contract/text.js';
import { orRefuse } from '../../formats/items.js';

/** Applies a patch to the settings that differ from the defaults. Null resets one. */
export function patchSettings(own: Partial<Settings>, patch: unknown): Partial<Settings> {
  const given = orRefuse(settingsPatchSchema.safeParse(storableJson(patch)));
  const patched: Partial<Settings> = Object.fromEntries(
    Object.entries({ ...own, ...given }).filter(([, value]) => value !== null),
  );
  const { wrongAnswerCost, handOverCost } = patched;
  if (wrongAnswerCost && handOverCost && handOverCost > wrongAnswerCost) {
    throw new Problem(
      422,
      `handOverCost: ${handOverCost} is more than the wrongAnswerCost of ${wrongAnswerCost}, so a wrong answer would beat a right one: give both in one unit, or set handOverCost to null`,
    );
  }
  return patched;
}

/** A setting as it is typed: JSON, with or without a 0 before the point. Other text is left for the schema to refuse. */
export function settingIn(text: string): unknown {
  const value = jsonIn(text.replace(/^\./, '0.'));
  return value === undefined ? text : value;
}

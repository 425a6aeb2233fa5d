// The kinds of value that posted items are made of. Each error says how to mend the value.

import { z } from 'zod';
import { LIMITS, withoutRounding } from './limits.js';
import { nameProblem, quoted } from './problem.js';
import { storable, storableJson } from './text.js';
import { readTime } from './time.js';
import { SCORE_NAMES } from './vocabulary.js';

type Issue = { input?: unknown };

/** An error message for a value that is missing, or is not `what`. */
export function expected(what: string): { error: (issue: Issue) => string } {
  return {
    error: ({ input }) =>
      input === undefined ? `is required: give ${what}` : `${quoted(input)} is not ${what}`,
  };
}

const textOrNumber = z.union([z.string(), z.number()], expected('text or a number'));

/** An agent's name, or an id. A number is taken as its digits. */
export const name = textOrNumber.transform((value, context) => {
  const inexact = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  const message = inexact
    ? `${value} has lost digits as a JSON number: send it as text`
    : nameProblem(`${value}`);
  if (message) context.issues.push({ code: 'custom', input: value, message });
  return `${value}`;
});

export const text = textOrNumber.transform((value) => storable(`${value}`));

export const textList = z.array(text, expected('a list, such as ["a", "b"]'));

export const TOO_DEEP = `JSON may be at most ${LIMITS.jsonDepth} levels deep: flatten it, or send it as text`;

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

/** Depth counts from the run or event that holds the value, so it fits again when it is exported. */
export const json = z.unknown().transform((input, context) => {
  if (!isDeeperThan(LIMITS.jsonDepth - 1, input)) return storableJson(input);
  context.issues.push({ code: 'custom', input: null, message: TOO_DEEP });
  return z.NEVER;
});

export const signals = z
  .record(z.string(), z.number())
  .describe(`Up to ${LIMITS.signals} named numbers, on any scale, that are known when the agent decides.`);

export const cost = z.number(expected('a number from 0 to 1e15')).min(0).max(1e15);

export const flag = z.boolean(expected('true or false'));

function shareProblem({ input }: Issue): string {
  if (typeof input !== 'number') return expected('a number between 0 and 1').error({ input });
  const hint = input > 1 && input <= 100 ? `; if it is a percentage, send ${+(input / 100).toFixed(9)}` : '';
  return `${input} is not between 0 and 1${hint}`;
}

export const share = z.number({ error: shareProblem }).overwrite(withoutRounding).min(0).max(1);

export function wholeNumber(least: number): z.ZodNumber {
  return z
    .number(expected(`a whole number from ${least} up`))
    .int()
    .min(least);
}

export function oneOf<const Words extends readonly string[]>(
  words: Words,
): z.ZodEnum<z.util.ToEnum<Words[number]>> {
  return z.enum(words, expected(`one of ${words.join(', ')}`));
}

const A_TIME = 'a time from 1970 to 2099, as ISO 8601 (2026-01-31T09:30:00Z) or Unix seconds or milliseconds';

export const time = z.union([z.string(), z.number()], expected(A_TIME)).transform((input, context) => {
  const iso = readTime(input);
  if (iso === null)
    context.issues.push({ code: 'custom', input, message: expected(A_TIME).error({ input }) });
  return iso ?? z.NEVER;
});

/** Not `z.coerce`, which reads "false" as true. */
export const verdict = z
  .literal([true, false, null, 1, 0, 'true', 'false'], expected('true, false, or null for "could not tell"'))
  .transform((value) => (value === null ? null : value === true || value === 1 || value === 'true'));

// The kinds of value that answers are made of.

export const count = z.number();

/** A figure that may be undefined, such as a share of nothing. */
export const figure = z.number().nullable();

/** True, or else absent. */
export const mark = z.literal(true).optional();

export const scoreName = z.enum(SCORE_NAMES);

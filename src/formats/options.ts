import { z } from 'zod';
import { oneOf } from '../contract/fields.js';

/** What settles a file that cannot be read in one way only. Each is a query parameter and a flag. */
export const fileOptionsSchema = z.object({
  columns: z
    .string()
    .optional()
    .describe('Which column or JSON path holds which field, as confidence=Score,correct=Passed.'),
  delimiter: z
    .string()
    .regex(/^(tab|[^"\r\n])$/, 'give one character, or "tab"')
    .optional()
    .describe('In a table, the character between cells, or "tab". Default: detected.'),
  decimal: oneOf(['point', 'comma'])
    .optional()
    .describe('In a table, the decimal mark, "point" or "comma". Default: detected.'),
  scale: z
    .string()
    .regex(/^[1-9]\d{0,5}$/, 'give the top of the scale, such as 100')
    .optional()
    .describe('The top of the scale of confidences that have no % sign, such as 100.'),
  dates: oneOf(['day-first', 'month-first'])
    .optional()
    .describe('In a table, how to read 03/04/2026, "day-first" or "month-first". Default: detected.'),
  verdicts: oneOf(['run', 'event'])
    .optional()
    .describe('What `correct` judges where rows are events: "run" (default) or "event".'),
  repeats: oneOf(['attempts', 'updates'])
    .optional()
    .describe('What differing rows that share an id are: "attempts" at one task, or "updates" to one run.'),
  encoding: z
    .string()
    .refine(isEncoding, 'give a known encoding, such as utf-8 or shift_jis')
    .optional()
    .describe("The file's encoding, such as shift_jis. Default: UTF-8, or for a table detected."),
});

export type FileOptions = z.output<typeof fileOptionsSchema>;

/** How to give an option, for a message that may be read in a terminal or in an HTTP answer. */
export function flag(option: keyof FileOptions, value: string): string {
  return `--${option} ${value} (over HTTP, ?${option}=${value})`;
}

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

// How figures and users' names are written, the same in findings, terminals and pages.
import { cut } from '../../contract/text.js';
import type { ScoreName } from '../../contract/vocabulary.js';

/** Stands for a figure that is undefined. */
export const NO_FIGURE = '–';

const WHOLE_NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

export function whole(value: number | null): string {
  return value === null ? NO_FIGURE : WHOLE_NUMBER.format(value);
}

export function decimal(value: number | null, digits = 2): string {
  return value === null ? NO_FIGURE : value.toFixed(digits).replace(/^-(?=[0.]+$)/, '');
}

export function signed(value: number | null): string {
  const text = decimal(value);
  return Number(text) > 0 ? `+${text}` : text;
}

/** Only none is 0%, and only all is 100%. */
export function percent(share: number | null): string {
  if (share === null) return NO_FIGURE;
  if (share > 0 && share < 0.005) return '<1%';
  if (share >= 0.995 && share < 1) return '>99%';
  return `${Math.round(share * 100)}%`;
}

/** A difference of two shares, in percentage points. */
export function points(difference: number): string {
  return `${difference > 0 ? '+' : ''}${decimal(100 * difference, Math.abs(difference) < 0.1 ? 1 : 0)}`;
}

export function range({ low, high }: { low: number | null; high: number | null }): string {
  return low === null || high === null ? NO_FIGURE : `${percent(low)} to ${percent(high)}`;
}

export function bandText({ lo, hi }: { lo: number; hi: number }): string {
  const digits = hi - lo < 0.01 ? 4 : 2;
  return `${decimal(lo, digits)}–${decimal(hi, digits)}`;
}

/** `unit` is the setting `costUnit`. */
export function cost(amount: number, unit: string, digits = 3): string {
  return `${amount.toLocaleString('en', { maximumSignificantDigits: digits })} ${unit}`;
}

/** "1 run", "1,200 runs". */
export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** To the minute, in UTC: a page without scripts cannot know its reader's time zone. */
export function moment(at: string): string {
  return `${at.slice(0, 16).replace('T', ' ')} UTC`;
}

export function shortened(text: string, characters: number): string {
  return cut(text, characters) === text ? text : `${cut(text, characters - 1)}…`;
}

/** A user's name for a tool, intent or stage, inside a sentence. */
export function named(name: string): string {
  return `"${shortened(name, 60)}"`;
}

export const SCORE_MEANINGS: Record<ScoreName, string> = {
  reported: "the agent's own confidence",
  evidence: "a score of the run's tool calls",
  probability: 'the chance that the run is right, as learned from labels',
  judge: "a model judge's score for the run",
};

/** Of sentences that each hold only under a condition, those that do. */
export function thatApply(...sentences: (string | false | null | undefined)[]): string[] {
  return sentences.filter((sentence): sentence is string => Boolean(sentence));
}

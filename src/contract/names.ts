import { LIMITS } from './limits.js';
import { cut, quoted } from './text.js';

const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029]/u;

/** Why this cannot be an agent's name or an id. Null if it can. */
export function nameProblem(text: string): string | null {
  if (text === '' || cut(text, LIMITS.nameCharacters) !== text) {
    return `must be 1 to ${LIMITS.nameCharacters} characters long`;
  }
  if (text === '.' || text === '..') return `"${text}" cannot stand in a URL path: choose another name`;
  if (UNPRINTABLE.test(text)) return `${quoted(text)} holds an unprintable character: remove it`;
  return null;
}

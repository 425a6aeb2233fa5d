import { NEEDS } from './machine.js';

/** `describe` or `test` itself where the need is met. Elsewhere it skips, and the title says what is missing. */
export function needing<Define>(need: keyof typeof NEEDS, define: Define): Define {
  const { met, what } = NEEDS[need];
  if (met) return define;
  const explained =
    (skip) =>
    (title, ...rest) =>
      skip(`${title} (needs ${what})`, ...rest);
  return Object.assign(explained(define.skip), { each: (rows) => explained(define.skip.each(rows)) });
}

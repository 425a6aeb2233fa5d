// Results go to stdout, and everything else to stderr.
import { once } from 'node:events';

const CLEAR_LINE = process.stderr.isTTY ? '\r\x1b[K' : '';

/** Control characters, line breaks and the marks that reverse the direction of text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

/** Users' text must not move the cursor, change colours or start a line of its own. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The same for a text of many lines, which keeps its tabs too. JSON keeps its value. */
export function printableLines(text: string): string {
  return text.replace(/[^\n\t]+/g, printable);
}

export async function write(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** Unsafe characters are written as \u escapes, which leaves the value of JSON as it was. */
export function print(text: string): Promise<void> {
  process.stderr.write(CLEAR_LINE);
  return write(`${text.trimEnd().split('\n').map(printable).join('\n')}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return print(JSON.stringify(value, null, 2));
}

/** One line. It may quote users' text, which must not steer the terminal. */
export function note(message: string): void {
  process.stderr.write(`${CLEAR_LINE}${printable(message.replace(/\p{Cc}+/gu, ' '))}\n`);
}

/** Shows how long work is going: one line redrawn in a terminal, and a line now and then in a log. */
export function createProgress(): (describe: () => string) => void {
  const everyMs = process.stderr.isTTY ? 100 : 2_000;
  let shownAt = performance.now();
  return (describe) => {
    if (performance.now() - shownAt < everyMs) return;
    shownAt = performance.now();
    process.stderr.write(process.stderr.isTTY ? CLEAR_LINE + describe() : `${describe()}\n`);
  };
}

// Tools hand JSON back inside a string, often cut short, and Python tools hand back a `repr`.

import { LIMITS } from '../../contract/limits.js';
import { jsonIn } from '../../contract/text.js';
import { MOST_CHARACTERS_READ } from '../parameters.js';

/** An object with a quoted key, or a list. `[stderr] …` and `{name}` are text. */
const OPENING = /^\s*(?:\{\s*["'}]|\[\s*(?:["'{[(\]]|-?\d[\d.]*\s*(?:,|\]\s*$)))/;
/** A string, which may lack its end; a bracket or separator; or a bare word such as `12` or `None`. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|[{}[\](),:]|[^\s{}[\](),:"']+/gs;
const ESCAPE = /\\(?:[ux]((?<=u)[\da-fA-F]{4}|(?<=x)[\da-fA-F]{2})|(.))/gs;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const WORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['none', null],
  ['nan', null],
]);

function scalarOf(token: string): unknown {
  const quote = token[0];
  if (quote === '"' || quote === "'") {
    const inner = token.slice(1, token.length > 1 && token.endsWith(quote) ? -1 : undefined);
    return inner.replace(ESCAPE, (_, hex: string | undefined, letter: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPED[letter] ?? letter),
    );
  }
  const word = token.toLowerCase();
  if (WORDS.has(word)) return WORDS.get(word);
  return Number.isNaN(Number(token)) ? token : Number(token);
}

/** A list or object that is being read. An object's keys and values alternate in `items`. */
interface Open {
  isObject: boolean;
  items: unknown[];
}

function closed({ isObject, items }: Open): unknown {
  if (!isObject) return items;
  return Object.fromEntries(items.flatMap((item, at) => (at % 2 === 1 ? [[items[at - 1], item]] : [])));
}

function readLoosely(value: string, mustBeWhole = false): unknown {
  const open: Open[] = [];
  let whole: unknown;
  const close = (): void => {
    whole = closed(open.pop() as Open);
    open.at(-1)?.items.push(whole);
  };
  let previous = '';
  for (const token of (mustBeWhole ? value : value.slice(0, MOST_CHARACTERS_READ)).match(TOKEN) ?? []) {
    // Text that goes on after its first bracket closes only began like JSON.
    if ((previous && open.length === 0) || open.length > LIMITS.jsonDepth) return value;
    if ('{[('.includes(token)) {
      // In `Decimal('3')` the name and its arguments are one value.
      if (token === '(' && /^\w/.test(previous)) open.at(-1)?.items.pop();
      open.push({ isObject: token === '{', items: [] });
    } else if ('}])'.includes(token)) close();
    else if (token !== ',' && token !== ':') open.at(-1)?.items.push(scalarOf(token));
    previous = token;
  }
  if (mustBeWhole && open.length > 0) return value;
  // What was cut off just after it opened is not known to be empty.
  if (open.at(-1)?.items.length === 0) open.at(-1)?.items.push('…', '…');
  while (open.length > 0) close();
  return whole;
}

/** The list or object that all of a text spells, however long it is. Any other text is returned as it is. */
export function wholeLiteral(text: string): unknown {
  return OPENING.test(text) || /^\[(?:True|False|None)\b/.test(text) ? readLoosely(text, true) : text;
}

/** As much of the list or object in a text as is there. Any other text, and any other value, is returned as it is. */
export function looseJson(value: unknown): unknown {
  if (typeof value !== 'string' || !OPENING.test(value)) return value;
  // Whole JSON is the usual case, and the built-in parser is many times quicker.
  const mayBeWhole =
    value.length <= MOST_CHARACTERS_READ && /^[\s[{]*"/.test(value) && '}]'.includes(value.at(-1) ?? '');
  return (mayBeWhole ? jsonIn(value) : undefined) ?? readLoosely(value);
}

// When two answers are the same one. Drafts, the choice among attempts and a file's expected answers ask here.
import { LIMITS } from '../../contract/limits.js';
import { jsonIn } from '../../contract/text.js';
import { textOf } from '../calls/arguments.js';
import { caseless, isAscii } from '../words.js';

/** An answer as text. JSON reads the same whether it came as a value or in a string, and in any order of keys. */
export function answerTextOf(answer: unknown): string {
  if (typeof answer !== 'string') return textOf(answer);
  const text = answer.trim();
  return /^[{[]/.test(text) ? textOf(jsonIn(text) ?? text) : text;
}

const DECIMAL = String.raw`(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}`;

/** A sign on either side of a currency, digits, and what scales them. Dates, versions and ids do not match. */
const NUMBER = new RegExp(
  String.raw`(?<![\w./,)\p{Sc}-])([-+]?\p{Sc}?-?)(${DECIMAL})(?:[/⁄]([1-9]\d{0,8})|[eE]([-+]?\d{1,2})| ?(%|percent|thousand|million|billion))?(?![\w/]|[.,-]\d)`,
  'gu',
);
const SCALES: Record<string, number> = {
  '%': 0.01,
  percent: 0.01,
  thousand: 1e3,
  million: 1e6,
  billion: 1e9,
};

const DIGITS = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: 12 });

function plainNumber(
  _: string,
  sign: string,
  digits: string,
  divisor?: string,
  exponent?: string,
  scale?: string,
): string {
  if (!sign && !divisor && !exponent && !scale && !/[.,]/.test(digits)) return digits;
  const written = digits.replaceAll(',', '');
  const factor = (10 ** Number(exponent ?? 0) * (SCALES[scale ?? ''] ?? 1)) / Number(divisor ?? 1);
  // Digits that need no arithmetic stay as they are, since a double would round a long id.
  const value = factor === 1 ? written : DIGITS.format(Number(written) * factor);
  const plain = value.includes('.') ? value.replace(/\.?0*$/, '').replace(/^\.|^$/, '0$&') : value;
  return sign.includes('-') && plain !== '0' ? `-${plain}` : plain;
}

/** The text with one spelling for each number: `1/4`, `25%` and `.250` are `0.25`, and `-$40` is `-40`. */
export function withPlainNumbers(text: string): string {
  return (isAscii(text) ? text : text.normalize('NFKC').replaceAll('−', '-'))
    .replace(/\\[dt]?frac\{(\d{1,9})\}\{(\d{1,9})\}/g, '$1/$2')
    .replace(/\\(?:boxed|text)\{([^{}]{0,200})\}/g, '$1')
    .replace(
      /(?<![\w.])(\d{1,9}) (\d)\/(\d{1,2})\b/g,
      (_, whole, part, of) => `${whole * of + Number(part)}/${of}`,
    )
    .replace(/\b[\d.]{0,29}\d(?=[a-z]{1,3}\b(?![-+]\d))/g, '$& ')
    .replace(NUMBER, plainNumber);
}

const CODE = /^[[{]|[{};]\s*$|^\s*(?:def|class|function|select|import|return)\b.*[(:=+*/-]/im;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const EDGES = /^[\p{Ps}\p{Pi}\p{Sc}"'`*_#¿¡]+|[\p{Pe}\p{Pf}\p{Sc}"'`*_.!?…。、—–]+$/gu;

/** The article, and not the option in "A is right" or "I pick A here". */
const ARTICLE = /(?:(?<=^|[.!?]\s)A|(?<!\S)a) (?!is\b|and\b|or\b)(?=[\p{L}\d])/gu;

/** Words that frame an answer, and are not part of it. */
const FRAMING = new Set(
  `an the is are was were be it its it's in on at of to for by and that this so i we my think believe answer
  result option choice correct final probably likely sure certainly actually after checking again still`.split(
    /\s+/,
  ),
);

function wordsIn(text: string): string[] {
  const words = caseless(withPlainNumbers(text).replace(ARTICLE, ''))
    .replace(UNSPACED, ' $& ')
    .split(/[\s,;:]+/)
    .map((word) => word.slice(0, LIMITS.nameCharacters).replace(EDGES, ''))
    .filter(Boolean);
  const own = words.filter((word) => !FRAMING.has(word));
  return own.length > 0 ? own : words.slice(-1);
}

/** Equal for answers that differ only in framing, case and the spelling of numbers. In code and data, every character counts. */
export function answerKeyOf(text: string): string {
  if (CODE.test(text)) return text.replace(/\s/g, '');
  // No framing makes two long texts alike, and reading them word by word is slow.
  const words = text.length > LIMITS.nameCharacters ? caseless(text).split(/\s+/) : wordsIn(text);
  return words.join(' ').replace(/ ?([+*/<>=^]) ?/g, '$1') || text;
}

/**
 * Whether the last answer gives another number or choice than the first. Null where they differ in any other
 * way, since a language model rewords all that it says, and two programs may both be right.
 */
export function answerChanged(first: unknown, last: unknown): boolean | null {
  const texts = [first, last].map(answerTextOf);
  if (new Set(texts.map(answerKeyOf)).size === 1) return false;
  const [before = [], after = []] = texts.map(wordsIn);
  if (before.length === 1 && after.length === 1 && !texts.some((text) => CODE.test(text))) return true;
  const [was, is] = [before, after].map((words) => words.join(' ').replace(/-?\d+(?:\.\d+)?/g, '0'));
  const isProgram = texts.some((text) => CODE.test(text) && jsonIn(text) === undefined);
  return (was === is && before.join(' ') !== after.join(' ') && !isProgram) || null;
}

const NO_ANSWER = /^(?:n\/a|no answer|not sure|no idea)?[\s.?!…]*$/;
const GIVES_UP =
  /^(?:(?:i['’]?m |i am )?sorry|unfortunately|i apologi[sz]e)?[\s,.]*(?:but )?(?:i (?:do(?: not|n['’]?t) (?:know|have (?:enough|that|the|access))|(?:can ?not|can['’]t|could(?: not|n['’]t)) (?:answer|determine|find|help|say|tell|provide|assist))|(?:i['’]m |i am |i was )?(?:unable|not able) to|i(?:['’]m| am) not sure|i have no idea)/;

/** Nothing, or a short "I don't know" that does not go on to guess. `[]`, `0` and `None` are answers. */
export function isNonAnswer(answer: unknown): boolean {
  const text = caseless(answerTextOf(answer));
  if (text.length > LIMITS.nameCharacters) return false;
  const rest = text.replace(GIVES_UP, '');
  return (
    NO_ANSWER.test(text) || (rest !== text && !/\b(?:but|however|though|guess|probably|maybe)\b/.test(rest))
  );
}

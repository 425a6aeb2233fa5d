// What a name says of the value that it holds.
import { LRUCache } from 'lru-cache';

/**
 * How secret a value must look to be taken for one. Under `DB_PASSWORD` any will do, under `api_key` it must be
 * more than a word, and under `token` it must look random. Of a `Cookie`, each part is judged alone.
 */
export type Bar = 'any' | 'opaque' | 'random' | 'cookies';

/** The word that a secret's name ends in, and what may still follow it. */
export const SECRET_WORD =
  /pass(?:wor[dt]|wd|phrase|code)?|pwd?|psk|jwt|secret|token|key|auth(?:orization)?|cred(?:ential)?|bearer|cookie|sess(?:ion(?:id)?|id)|sig(?:nature)?|pat|identified by/i;
export const SUFFIX =
  /s?(?:[_.-]?(?:\d{1,2}|confirm(?:ation)?|again|prod(?:uction)?|staging|dev|test|live|old|new|value|plain|base(?:64)?|b64|data|string)){0,2}/i;

/** Tried on the name in snake case, without its suffix. The first that matches decides. */
const BARS: [RegExp, Bar | undefined][] = [
  [/(page|next|continuation|cursor|sync|pagination|resume|idempotency|idempotence)_?(token|key)$/, undefined],
  [
    /(^|_)(cache|primary|foreign|partition|sort|pub(lic|lishable)?|host|object|s3|row|issue|project|dedup|failure|routing|unique|lookup|site|index|file)_?key$/,
    undefined,
  ],
  [/cookie$/, 'cookies'],
  // A function, a test or a switch is named after what it does to a password.
  [
    /(^|_)(reset|forgot|change|update|has|is|show|use|validate|check|verify|requires?|hash|get|wrong|invalid|missing|empty|existing|with(out)?|no|ask|first|second|boarding|season|day|render|forward|backward|proxy(?=_pass$)|tests?(?=_pass$)|all)_(pass\w*|secret)$/,
    'random',
  ],
  [
    /pass(wor[dt]|wd|phrase|code)$|(^|_)psk$|(_|db|require|admin|root|user|store|key)(pass|pwd?)$|\wsecret$|secret_?key$|identified_by$/,
    'any',
  ],
  [
    /^(pass|pwd?|secret|bearer|authorization)$|(api|access|private|account|subscription|license|master|auth)_?key$/,
    'opaque',
  ],
  [
    /(access|refresh|auth|api|session|private|bearer|bot|secret)_?token$|_authorization$|masterauth$/,
    'opaque',
  ],
  [
    /(token|sessid)$|^j?sessionid$|^session$|(^|_)(jwt|key|auth|cred|credential|sig)$|_pat$|amz_signature$/,
    'random',
  ],
];

const NAMES_A_SECRET = new RegExp(String.raw`(?:${SECRET_WORD.source})${SUFFIX.source}(?![a-z\d_])`, 'i');

/** A quick test, which nearly all text and nearly every key in JSON fails. */
export function namesSecret(text: string): boolean {
  return text !== '' && NAMES_A_SECRET.test(text);
}

const bars = new LRUCache<string, { bar?: Bar }>({
  max: 1_000,
  memoMethod(name) {
    const words = name
      .replace(/(?<=[a-z\d])(?=[A-Z])|[. -]/g, '_')
      .toLowerCase()
      .replace(/^_+/, '');
    return { bar: BARS.find(([pattern]) => pattern.test(words))?.[1] };
  },
});

export function barOf(name: string): Bar | undefined {
  return (bars.peek(name) ?? bars.memo(name)).bar;
}

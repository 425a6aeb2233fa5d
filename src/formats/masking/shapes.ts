// Secrets that are known by their own shape. Each pattern takes linear time, whatever the text.
import { looksRandom, matchesOf, QUOTES, type Secret } from './plain.js';

/** What providers begin their keys with. Much else begins with the second kind, so there the rest must look random. */
const SURE_PREFIX =
  /gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|xox[abeoprs]-|xapp-|[sr]k_(?:live|test|prod)_|whsec_|AIza|GOCSPX-|ya29\.|pypi-Ag|dckr_pat_|shp(?:at|ca|pa|ss)_|lin_api_|do[opr]_v1_|lsv2_[ps][tk]_|AGE-SECRET-KEY-|cal_(?:local|[\da-f]{8})_/;
const LIKELY_PREFIX =
  /(?:sk|xai|pplx|nvapi|tvly|PMAK|NRAK|xkeysib|sq0(?:atp|csp)|pul)-|(?:sk|hf|npm|gsk|r8|ntn|sbp|sb_secret|pcsk|figd|glc|glsa|ops|vc[pikar]|sntry[su]|pscale_(?:tkn|pw)|rubygems|hvs)_|dapi|ATATT3|(?:SG|hv[sbr]|dp\.[ps]t)\.|eyJ/;
const WEBHOOK = /slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\//;
const PROVIDER_KEY = new RegExp(
  String.raw`(?<![A-Za-z\d])(?:(${SURE_PREFIX.source})|${LIKELY_PREFIX.source})([\w-]{1,16001}(?:\.[\w-]{16,4000}){0,4})|\bA[KS]IA[A-Z\d]{16}\b|(${WEBHOOK.source})[\w/-]{20,200}`,
  'g',
);
/** As long as the shortest key. Written out, since V8 skips ahead only then. */
const LONG_WORD = new RegExp(String.raw`[\w.-]`.repeat(19));
/** Anything longer is an encoded file that holds a prefix by chance. */
const KEY_LENGTH = { least: 16, most: 16_000 };

function isKey(whole: string, rest: string, isSure: boolean): boolean {
  if (rest.length < KEY_LENGTH.least || rest.length > KEY_LENGTH.most) return false;
  // Any JSON in base64 begins so, and only a web token has dots.
  if (whole.startsWith('eyJ')) return rest.includes('.');
  return (isSure && /[A-Za-z]{12}|\d/.test(rest)) || looksRandom(rest);
}

function* providerKeys(text: string): Generator<Secret> {
  for (const { 0: whole, 1: sure, 2: rest, 3: address = '', index } of matchesOf(PROVIDER_KEY, text)) {
    if (rest === undefined || isKey(whole, rest, sure !== undefined))
      yield { start: index + address.length, end: index + whole.length, kind: 'credential' };
  }
}

export const PEM_MARKER = /PRIVATE\sKEY(?:\sBLOCK)?-----/;
const PEM_PART = /-----(BEGIN|END)\s([A-Z\d\s]{1,40})-----|[A-Za-z\d+/][A-Za-z\d+/][A-Za-z\d+/=]+/g;
/** Between two lines of a key there may be a line's number, a file's name, a header or a list's punctuation. */
const LONGEST_GAP = 300;

/** The lines of base64 after a BEGIN or before an END. Either is enough, since a long text may have been cut. */
export function* privateKeys(text: string): Generator<Secret> {
  if (!PEM_MARKER.test(text)) return;
  let lines: Secret[] = [];
  let hasBegun = false;
  let hasBody = false;
  let last = 0;
  for (const { 0: part, 1: edge, 2: title = '', index: start } of matchesOf(PEM_PART, text)) {
    const end = start + part.length;
    const isPrivate = title.includes('PRIVATE');
    const isNear = start - last <= LONGEST_GAP;
    const isFull = part.length >= 32 && /[A-Z]/.test(part);
    if (edge || (isFull && !isNear)) {
      if (hasBody && (hasBegun || (isPrivate && edge === 'END' && isNear))) yield* lines;
      [lines, hasBegun, hasBody] = [[], isPrivate && edge === 'BEGIN', false];
    }
    if (!edge && (isFull || (isNear && isShortLine(part)))) lines.push({ start, end, kind: 'credential' });
    if (edge || isFull) last = end;
    hasBody ||= !edge && isFull;
  }
  if (hasBody && hasBegun) yield* lines;
}

function isShortLine(part: string): boolean {
  return (part.length % 4 === 0 && /=$|[a-z\d][A-Z]/.test(part)) || (part.length >= 12 && looksRandom(part));
}

/** A variable, a template, a search pattern or a mask, where a value would stand. */
export const PLACEHOLDER =
  /^(?:\$(?:[{(]|(?:[A-Z_][A-Z\d_]*|[a-z][A-Za-z_]*|\d)(?![\w!#%*]))|[#%]?\{(?:\{|[A-Za-z_]+[}.[(!:]|\d?\})|%[(s]|%\w+%|<[\w -]+>|\(?\[(?:\^|\w-\w)|\.[*+{]|\\+[|wsS]|\[(?:password\]|credential:|email:)|\[?(?:REDACTED|[Rr]edacted|FILTERED)|\*{3}|[xX]{3,}\b|\.{3}|…|•)/;

/** After a host, digits and then a path or a query are a port. Go's drivers write "user:password@tcp(host)". */
const IN_ADDRESS = new RegExp(
  String.raw`:\/\/[^\s:/[${QUOTES}]{0,100}:(?!\d{1,5}[/?#])((?:(?!:\/\/)[^\s@${QUOTES}]){1,200}(?:@[^\s@/?,${QUOTES}]{0,100}){0,4})(?=@)|:([^\s:@${QUOTES}]{1,100})(?=@(?:tcp|unix)\()`,
  'g',
);
/** A token may stand where a URL has its user. */
const URL_USER = /:\/\/([\w-]{20,200})(?=(?::[\w-]{0,20})?@)/g;

/** Programs that take a password after a flag that does not say so. */
const PASSWORD_FLAGS = [
  ['curl', String.raw`(?:-[uU] ?|--(?:proxy-)?user[ =])[^\s:]{0,100}:`],
  ['curl', String.raw`-b [^\s=]{1,100}=`],
  [String.raw`(?:mysql|mariadb)\w{0,9}`, '-p'],
  ['sshpass(?= -p)|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)', '-p ?'],
  ['redis-cli', '-a '],
  ['sqlcmd', '-P ?'],
  ['ldapsearch', '-w '],
].map(([program, flag]) => ({
  command: new RegExp(String.raw`\b(?:${program}) (?:(?! [|&;]|; )[^\n]|(?<=\\)\n){1,2000}`, 'g'),
  password: new RegExp(` ${flag}[${QUOTES}]?((?!-)[^\\s${QUOTES}]{1,200})`),
}));

/** The match ends with the secret. */
function secretAtEnd(match: RegExpExecArray, kind: Secret['kind'], offset = 0): Secret[] {
  const value = match[1] ?? match[2] ?? '';
  const end = offset + match.index + match[0].length;
  return PLACEHOLDER.test(value) ? [] : [{ start: end - value.length, end, kind }];
}

/** A line of `.pgpass`: host, port, database, user and password. */
const PGPASS = /:5432:[\w*-]{1,63}:[\w*-]{1,63}:(\S{1,200})/g;

export function* shapedCredentials(text: string): Generator<Secret> {
  for (const match of matchesOf(PGPASS, text)) yield* secretAtEnd(match, 'password');
  yield* providerKeys(text);
  yield* privateKeys(text);
  if (text.includes('@')) {
    for (const match of matchesOf(IN_ADDRESS, text)) yield* secretAtEnd(match, 'password');
    for (const match of matchesOf(URL_USER, text))
      if (looksRandom(match[0])) yield* secretAtEnd(match, 'credential');
  }
  for (const { command, password } of text.includes(' -') ? PASSWORD_FLAGS : []) {
    for (const { 0: line, index } of matchesOf(command, text)) {
      const match = password.exec(line);
      if (match) yield* secretAtEnd(match, 'password', index);
    }
  }
}

const PREFIX = new RegExp(`${SURE_PREFIX.source}|${LIKELY_PREFIX.source}|A[KS]IA`);
const OTHER_SIGN = /PRIVATE\sKEY|hooks[./]|:5432:/;
const ADDRESS_SIGN = /:\\*\/\\*\/[^\s/]{0,100}[:@]|@tcp\(|@unix\(/;
const PROGRAM = /curl |mysql|mariadb|sshpass| login |mongo|redis-cli|sqlcmd|ldapsearch/;

/** A quick test, which nearly all text fails. */
export function mayHoldShape(text: string): boolean {
  if (text.length < 'a://:b@c'.length) return false;
  if (text.includes('@') && ADDRESS_SIGN.test(text)) return true;
  if (text.includes(' -') && PROGRAM.test(text)) return true;
  return OTHER_SIGN.test(text) || (LONG_WORD.test(text) && PREFIX.test(text));
}

/** From the "@" outwards, since a search from every letter would read each long word many times. */
const EMAIL = /@(?<=([\p{L}\p{N}._%+-]{1,64})@)(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu;

export function* emailAddresses(text: string): Generator<Secret> {
  for (const { 0: domain, 1: user = '', index } of matchesOf(EMAIL, text))
    yield { start: index - user.length, end: index + domain.length, kind: 'email' };
}

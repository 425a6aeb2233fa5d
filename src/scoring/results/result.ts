// Takes the wrapping off a tool's output: MCP content, a process's streams, an HTTP reply, an API's envelope.

import { DEEPEST_WRAPPING, MOST_CHARACTERS_READ, MOST_INVOCATIONS, MOST_PARTS } from '../parameters.js';
import { lexicon } from '../words.js';
import { looseJson } from './loose-json.js';
import { withoutTerminalCodes } from './wording.js';

/** What an output says, however it was wrapped. */
export interface Result {
  /** What the tool printed, without any line that gives the exit code. */
  text: string;
  exitCode: number | undefined;
  /** No field gave the exit code, so it may be a line of a document. */
  codeIsInText: boolean;
  /** Its line has the look that shell tools give it, and that a log's line seldom has. */
  codeIsInFrame?: boolean;
  /** What its fields say: the call broke (`error`), it says no (`refused`), or it tells of something that `failed`. */
  flag: 'error' | 'refused' | 'failed' | undefined;
  /** The list that it returned. */
  items: unknown[] | undefined;
  /** It holds data besides the text and the list. */
  hasData: boolean;
  /** The output was a string, whatever that held. */
  wasText: boolean;
}

type Field = 'exit' | 'stream' | 'body' | 'count' | 'error' | 'success' | 'failures' | 'status' | 'request';

/** Keys in lower case, without their separators. */
const FIELDS = lexicon<Field>({
  exit: 'exitcode returncode exitstatus exit retcode rc',
  stream: 'stdout stderr output outputhead outputtail',
  body: `content text result response body value data message metadata observation structuredcontent outcome
    results items rows hits matches records documents docs files entries`,
  count: 'total count totalcount totalresults rowcount',
  error: `error errors err errormessage errormsg errorcode errortype exception exceptioninfo traceback
    iserror haserror timedout interrupted`,
  success: 'success succeeded successful issuccess ok passed pass approved',
  failures: 'failed failures numfailed numfailedtests numfailedtestsuites testsfailed',
  status: 'status statuscode httpstatus code type verdict',
  request: 'query page limit offset took columns command duration durationms requestid',
});

const NO_ERROR = /^(?:|0|none|null|nil|false|ok|success|no errors?)$/i;
const ERROR_STATUS = /^(?:error(?:-text|-json)?|[a-z_]{1,40}_error|timeout|timed_out|[45]\d\d)$/i;
const FAILED_STATUS = /^(?:fail(?:ed|ure)?|rejected|changes_requested)$/i;

function isSet(value: unknown): boolean {
  if (typeof value === 'string') return !NO_ERROR.test(value);
  return typeof value === 'object' && value !== null ? Object.values(value).some(Boolean) : Boolean(value);
}

function isTextPart(item: unknown): item is { text: unknown } {
  return (
    typeof item === 'object' && item !== null && 'type' in item && item.type === 'text' && 'text' in item
  );
}

/** A shell that takes several commands gives a list of these. */
function isProcess(item: unknown): boolean {
  return typeof item === 'object' && item !== null && ('stdout' in item || 'stderr' in item);
}

function addText(result: Result, text: string): void {
  const part = withoutTerminalCodes(text.slice(0, MOST_CHARACTERS_READ)).trim();
  if (part) result.text = result.text ? `${result.text}\n${part}` : part;
}

function addList(result: Result, list: unknown[], depth: number): void {
  if (list.length > 0 && list.length <= MOST_PARTS && list.every(isTextPart)) {
    for (const { text } of list) add(result, text, depth + 1);
  } else if (list.length > 0 && list.length <= MOST_INVOCATIONS && list.every(isProcess)) {
    for (const process of list) add(result, process, depth + 1);
  } else if (list.length >= (result.items?.length ?? 0)) result.items = list;
}

const SCRIPT_HEADER = /^Script (?:completed|failed)\n(?:.{0,80}\n)?Output:/;

/** A script that calls tools prints what each gave, often as a line of JSON. */
function addScript(result: Result, output: string, depth: number): void {
  if (output.startsWith('Script failed')) result.flag = 'error';
  for (const part of output.replace(SCRIPT_HEADER, '').split(/^(\{".*)$/m)) add(result, part, depth + 1);
}

function addStatus(result: Result, fields: object, key: string, value: unknown): void {
  if (typeof value === 'object') return;
  if (isProcess(fields) && typeof value === 'number') result.exitCode ??= value;
  else if (key === 'code' && !('message' in fields)) result.hasData = true;
  else if (ERROR_STATUS.test(String(value))) result.flag = 'error';
  else if (FAILED_STATUS.test(String(value))) result.flag ??= 'failed';
}

function fieldNamed(key: string): Field | undefined {
  return FIELDS.get(key) ?? FIELDS.get(key.toLowerCase().replace(/[_-]/g, ''));
}

function addError(result: Result, fields: object, key: string, value: unknown): void {
  // A count of errors, or a list of them among other things, is a verdict on the work, as from a linter.
  const isVerdict = key === 'errors' && (typeof value === 'number' || Object.keys(fields).length > 2);
  result.flag = isVerdict ? (result.flag ?? 'failed') : 'error';
  if (typeof value === 'string') addText(result, value);
}

/** Says whether the field is one that holds the result itself, even if it is empty. */
function addField(result: Result, fields: object, key: string, value: unknown, depth: number): boolean {
  const field = fieldNamed(key);
  // What a process printed is its own affair, even where that is JSON.
  if (field === 'stream' && typeof value === 'string') addText(result, value);
  else if (field === 'stream' || field === 'body') add(result, value, depth + 1);
  else if (field === 'exit' && /^-?\d+$/.test(String(value))) result.exitCode ||= Number(value);
  else if (field === 'status') addStatus(result, fields, key, value);
  else if (field === 'error' && isSet(value)) addError(result, fields, key, value);
  else if (field === 'failures' && isSet(value)) result.flag ??= 'failed';
  else if (field === 'success' && value === false && result.flag !== 'error') result.flag = 'refused';
  else if ((field === undefined || field === 'count') && value) result.hasData = true;
  return field === 'stream' || field === 'body' || field === 'count';
}

function add(result: Result, wrapped: unknown, depth: number): void {
  const value = looseJson(wrapped);
  if (value === null || value === undefined) return;
  if (typeof value === 'string' && SCRIPT_HEADER.test(value)) addScript(result, value, depth);
  else if (typeof value === 'string') addText(result, value);
  else if (Array.isArray(value)) addList(result, value, depth);
  else if (typeof value !== 'object' || depth > DEEPEST_WRAPPING) result.hasData = true;
  else addFields(result, value as Record<string, unknown>, depth);
}

function addFields(result: Result, fields: Record<string, unknown>, depth: number): void {
  // In order of name, since a database may hand the keys back in any.
  const holders = Object.keys(fields)
    .sort()
    .map((key) => addField(result, fields, key, fields[key], depth));
  if (holders.length > 0 && !holders.includes(true)) result.hasData = true;
  // A record with a state of its own, such as a job that failed, was fetched without fault.
  if (!('id' in fields && ('status' in fields || 'state' in fields))) return;
  if (result.flag || result.exitCode) result.flag = 'failed';
  result.exitCode = undefined;
  result.text = '';
}

/** `isFlagged`: the call was marked as an error from outside, as by Anthropic's `is_error`. */
export function resultOf(output: unknown, isFlagged = false): Result {
  const result: Result = {
    text: '',
    exitCode: undefined,
    codeIsInText: false,
    flag: undefined,
    items: undefined,
    hasData: false,
    wasText: typeof output === 'string',
  };
  add(result, output, 0);
  if (isFlagged) result.flag ??= 'error';
  const stated = result.exitCode === undefined ? splitExitCode(result.text) : undefined;
  return stated ? { ...result, ...stated, codeIsInText: true } : result;
}

// What a search found, where the event does not say so in `matches`.

const STATED_COUNT = /^(?:found (\d{1,9}) |(\d{1,9}) (?:results?|match(?:es)?|rows?|hits?)\b)/i;

/** The length of the list that came back, else the count that its text opens with. */
export function matchesIn({ items, text }: Result): number | undefined {
  const stated = items ? null : STATED_COUNT.exec(text);
  return (stated ? Number(stated[1] ?? stated[2]) : items?.length) || undefined;
}

// Shell tools print the exit code in many ways, but nearly always on the first or last lines.

const SAYS_CODE = String.raw`(?:exit(?:ed)?(?: with)?(?: (?:non-zero )?(?:exit )?)?[ _-]?(?:code|status|value)|return[ _]?code|(?:failed|finished|completed|ended) with (?:status )?code|exited with|\brc(?==)|^\W?exit(?:ed)?)`;
/** `Exit code: 1`, `[Command failed with exit code 1]`, `<returncode>1</returncode>`, `exit status 1`. */
const CODE_LINE = new RegExp(
  String.raw`${SAYS_CODE}(?: was| is)?[ :=>(]{0,3}(-?\d{1,3})(?:</\w{1,20}>|[\]).:]{0,2}(?: \(.{0,40}\))?|(?:[:,;.] | (?=\w+=))(.*))\s?$`,
  'i',
);
/** How Node words a process that failed. It gives no code, and 1 is the usual one. */
const NODE_FAILURE = /^(?:Error: )?Command failed: /;
/** Lines that a shell tool adds round the output, and its ways to say that there was none. */
const FRAME =
  /^(?:<\/?(?:output|stdout|stderr)>|(?:(?:std(?:out|err)|output|error): ?)?(?:[<([](?:no output|empty|none)[>)\]])?|(?:wall time|chunk id|original token count):.*)$/i;

const MENTIONS_CODE = /exit|return[ _]?code|with (?:status )?code|rc=|command failed/i;
/** How many lines at each end may give the code. Further in, it is part of what was printed. */
const EDGE_LINES = 3;
/** A code that stands above the output is the tool's own, whatever the output says. */
const OUTPUT_BEGINS = /^(?:Output:|<(?:output|stdout)>)$/;
const HEADER_LINES = 12;
const CODE_IN_FRAME = /^[[<(]?(?:(?:The )?Command |Error: )|^[[<(]?(?:exit|return)/i;

/** The exit code that a text states, and the text without it. */
function splitExitCode(text: string): Pick<Result, 'exitCode' | 'text' | 'codeIsInFrame'> | undefined {
  if (!MENTIONS_CODE.test(text)) return undefined;
  const lines = text.split(/\r?\n/);
  const edges = [...lines.keys()]
    .filter((at) => at < EDGE_LINES || at >= lines.length - EDGE_LINES)
    .reverse();
  const begins = lines.slice(0, HEADER_LINES).findIndex((line) => OUTPUT_BEGINS.test(line));
  const header = Math.max(0, begins);
  for (const at of [...lines.slice(0, header).keys(), ...edges]) {
    const line = lines[at] ?? '';
    const [, code, remark = ''] =
      CODE_LINE.exec(line) ?? (at === 0 && NODE_FAILURE.test(line) ? ['', '1'] : []);
    if (code === undefined) continue;
    const others = lines.with(at, remark).filter((other) => !FRAME.test(other));
    const codeIsInFrame = at < header || CODE_IN_FRAME.test(line);
    return { exitCode: Number(code), text: others.join('\n'), codeIsInFrame };
  }
  return undefined;
}

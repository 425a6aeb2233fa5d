// A shell or a database is one tool that does many things. What a call does is in its command.

import { LIMITS } from '../../contract/limits.js';
import type { EventKind } from '../../contract/vocabulary.js';
import { isCheck } from '../calls/kinds.js';
import { MOST_INVOCATIONS, MOST_WORDS_READ } from '../parameters.js';
import { type Action, actionOf } from './programs.js';
import { invocationsOf } from './shell-line.js';

export interface Command extends Action {
  /** An edit that something else follows, as in `sed -i … && pytest`. */
  edit?: Action | undefined;
  /** The exit code is that of a later program than the one that matters, as in `make | tail`. */
  hidesExitCode?: boolean;
  /** It ends in an `echo` of that program's code. */
  printsExitCode?: boolean;
  endsInSearch?: boolean;
  /** It ends in a program such as `diff`, whose exit code of 1 is an answer. */
  endsInQuestion?: boolean;
  /** It runs its check again if that fails. */
  retries?: boolean;
  inBackground?: boolean;
  /** The file that its output is sent to. */
  log?: string | undefined;
  waits?: boolean;
  isSql?: boolean;
}

const COMMAND_KEYS = [
  'command',
  'cmd',
  'commands',
  'keystrokes',
  'script',
  'sql',
  'query',
  'statement',
  'input',
  'code',
];
/** `bash -lc '…'` only carries the real command. */
const INNER_SHELL = /^(?:\/\S{1,40}\/)?(?:ba|z)?sh -l?c ["']?/;
/** Of a line that neither edits nor checks, the first of these that it does is its kind. */
const PRECEDENCE: EventKind[] = ['shell', 'search', 'read', 'discovery'];

const QUESTION =
  /^(?:(?:color)?diff|cmp|test|\[\[?|which|command -v|git (?:diff|check-ignore|merge-base --is-ancestor))(?: |$)/;
/** How a script hands a command to a shell: as a text, or as a list of words. */
const STARTED_IN_SCRIPT =
  /(?:\btools\.\w{1,40}\( ?\{[^{}]{0,200}?\b(?:cmd|command)["']? ?:|\b(?:subprocess\.\w{1,20}|os\.system|exec(?:Sync)?)\()\s{0,20}(?:\[([^\]]*)|(["'`])((?:\\.|(?!\2)[^\\])*))/gs;

/** The commands that a program's source runs, as a shell line. */
function commandsInScript(source: string): string {
  const started = Array.from(source.matchAll(STARTED_IN_SCRIPT), ([, words, , line = '']) =>
    words
      ? words
          .replace(/sys\.executable/, 'python')
          .replaceAll(',', ' ')
          .replaceAll('\n', ' ')
      : line.replace(/\\(.)/g, (_, sign) => (sign === 'n' ? '\n' : sign)),
  );
  return started.join('\n');
}

function commandText(args: unknown): string | undefined {
  if (typeof args === 'string') return args;
  if (Array.isArray(args)) return args.filter((word) => typeof word === 'string').join(' ');
  if (typeof args !== 'object' || args === null) return undefined;
  const key = COMMAND_KEYS.find((name) => name in args);
  const value = key && (args as Record<string, unknown>)[key];
  return key === 'commands' && Array.isArray(value) ? value.map(commandText).join('\n') : commandText(value);
}

function shellCommand(line: string): Command {
  const invocations = invocationsOf(line.replace(INNER_SHELL, '')).slice(0, MOST_INVOCATIONS);
  const actions = invocations.map((one) => actionOf({ ...one, words: one.words.slice(0, MOST_WORDS_READ) }));
  const decisive = actions.findLast((action) => action && (action.kind === 'edit' || isCheck(action.kind)));
  // A test and a build in one line stand or fall as the test.
  const test = decisive?.kind === 'build' ? actions.find((action) => action?.kind === 'test') : undefined;
  const main =
    test ??
    decisive ??
    PRECEDENCE.map((kind) => actions.find((action) => action?.kind === kind)).find(Boolean);
  const fromMain = invocations.slice(Math.max(0, actions.indexOf(main)));
  const waits = (program: string): boolean => invocations.some(({ words }) => words.includes(program));
  const tee = fromMain.find(({ words }) => words[0] === 'tee');
  return {
    kind: main?.kind ?? 'shell',
    target: main?.target,
    edit: actions.slice(0, -1).find((action) => action?.kind === 'edit'),
    runsNoTest: main?.runsNoTest && actions.every((action) => action?.runsNoTest !== false),
    hidesExitCode: main !== actions.at(-1),
    printsExitCode: main === actions.at(-2) && invocations.at(-1)?.words.some((word) => word.includes('$?')),
    endsInSearch: actions.at(-1)?.kind === 'search',
    endsInQuestion: QUESTION.test(invocations.at(-1)?.words.join(' ') ?? ''),
    retries: invocations.some(
      ({ separator }, at) =>
        separator === '||' && actions[at]?.kind === 'test' && actions[at + 1]?.kind === 'test',
    ),
    inBackground: fromMain.some(({ separator }) => separator === '&') && !waits('wait'),
    log: fromMain[0]?.writes ?? tee?.words.at(-1),
    waits: waits('sleep') || waits('wait'),
  };
}

/** What the command in a call's arguments does. A shell's is read as a line, and an interpreter's as a script. */
export function commandIn(args: unknown, isShell: boolean, isInterpreter = false): Command | undefined {
  const text = commandText(args)?.slice(0, LIMITS.textCharacters);
  if (!text) return undefined;
  const sql = sqlAction(text);
  if (sql) return { ...sql, isSql: true };
  if (!isShell) return undefined;
  if (!isInterpreter && !/^[^\n<]{0,80}\bawait tools\./m.test(text)) return shellCommand(text);
  const line = commandsInScript(text);
  const started = line ? { ...shellCommand(line), hidesExitCode: true } : undefined;
  // A program does much besides, so only a check stands for the whole of it.
  return isInterpreter && !isCheck(started?.kind ?? 'shell') ? undefined : started;
}

const TABLE = String.raw`[\x60"[]?([\w.]{1,200})[\x60"\]]?`;

function statement(pattern: string): RegExp {
  return new RegExp(String.raw`^\s*${pattern.replaceAll(' ', String.raw`\s+`)}`, 'is');
}

/** Each asks for enough syntax that a plain request, such as "update my address", is no statement. */
const STATEMENTS: [EventKind, RegExp][] = [
  ['search', statement(String.raw`(?:select|with \w+ as)\b(?:.*?\bfrom ${TABLE})?`)],
  ['read', statement(String.raw`(?:desc|describe|show (?:columns from|create table)) ${TABLE};?\s*$`)],
  ['discovery', statement(String.raw`(?:show (?:tables|databases|schemas)\b|pragma \w)`)],
  [
    'edit',
    statement(`(?:insert into|delete from|(?:create|alter|drop) table(?: if (?:not )?exists)?) ${TABLE}`),
  ],
  ['edit', statement(String.raw`update ${TABLE} set\b`)],
];

/** What a SQL statement does, and to which table. Undefined for other text. */
function sqlAction(text: string): Action | undefined {
  for (const [kind, pattern] of STATEMENTS) {
    const match = pattern.exec(text);
    if (match) return { kind, target: match[1] };
  }
  return undefined;
}

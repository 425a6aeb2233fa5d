import type { RunEvent } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import type { EventKind } from '../../contract/vocabulary.js';
import { type Command, commandIn } from '../commands/command.js';
import { lexicon, wordsOf } from '../words.js';
import { nameInArguments } from './arguments.js';

/** Words that settle the kind wherever they stand: `find_references`, `search_and_replace`. */
const DECISIVE = lexicon<EventKind>({
  references: 'references refs usages callers callees xref xrefs backlinks dependents implementations',
  edit: 'replace',
  other: 'todo todos think',
});

/** Of these the first in a name counts, so `read_test_file` is a read and `run_tests` a test. */
const VERBS = lexicon<EventKind>({
  search: `search find grep rg ripgrep egrep ag glob query select lookup locate retrieve retriever
    websearch codesearch google bing duckduckgo tavily`,
  read: `read readfile cat head tail view open get fetch webfetch show describe inspect load visit browse
    navigate goto scrape crawl download`,
  discovery: 'list ls listdir readdir tree discover discovery explore scan outline',
  edit: `edit editor multiedit write writefile patch apply create update modify change set put insert upsert
    append add delete remove rename move save`,
  action: 'send cancel deploy publish pay',
  test: 'test tests pytest unittest jest vitest mocha rspec phpunit junit ctest gtest nextest tox',
  build: `build rebuild compile cmake ninja gradle gradlew mvn maven bazel msbuild tsc typecheck
    lint linter eslint ruff mypy clippy`,
  review: 'review reviewer critic critique judge grade grader',
});

/** Words that count only where no verb is named. */
const HINTS = lexicon<EventKind>({
  edit: 'return make',
  action: 'book exchange refund reserve purchase charge transfer forward invite reschedule',
  search: 'sql definition',
  read: 'details info status',
  discovery: 'dir directory schema',
});

/** Words that count last, since any tool may be run: `run_sql` is a search. */
const RUNNERS = lexicon<EventKind>({
  shell: 'bash sh zsh shell powershell terminal cmd command exec execute run python',
});

/** Names that sound like an edit, and change nothing but the agent's own notes, or a sum. */
const NO_EDIT =
  /\b(?:answer|plan|thoughts?|scratchpad|memory|progress|checklist|final|stdin)\b|^return(?: (?:result|response|value|output|control|to)\b|$)|^add(?: two)?(?: numbers| integers| ints| floats| values| vectors)?$/;

/** An edit to one of these reaches other people, or their money. */
const OUTSIDE =
  /\b(?:order|reservation|booking|payment|transaction|transfer|refund|charge|invoice|subscription|account|customer|user|password|ticket|appointment|meeting|calendar|email)s?\b/;

/** Names that sound like an action, and only ask about one, hand the chat over, or work a terminal or a browser. */
const NO_ACTION =
  /^(?:can|is|has|check|verify|validate|calculate|estimate|preview)\b|\b(?:policy|rates?|history|eligibility|keys|keystrokes|input|command)\b|^transfer (?:back )?to\b|\b(?:go|browser|move) forward\b|^forward$/;

function kindInName(name: string): EventKind | undefined {
  const words = wordsOf(name);
  // `run_make` builds, and `make_payment` does not.
  if (words.at(-1) === 'make') return 'build';
  const kind = [DECISIVE, VERBS, HINTS, RUNNERS]
    .flatMap((table) => words.map((word) => table.get(word)))
    .find(Boolean);
  const phrase = words.join(' ');
  if (!kind || !isChange(kind)) return kind;
  if (NO_EDIT.test(phrase) || (kind === 'action' && NO_ACTION.test(phrase))) return 'other';
  return kind;
}

function inferKind(tool: string): EventKind {
  // In `mcp__search__get_page` or `files.read`, the last part says what is done.
  const last = tool.split(/__|[./:]/).at(-1) ?? tool;
  const kind = kindInName(last) ?? kindInName(tool) ?? 'other';
  return kind === 'edit' && OUTSIDE.test(wordsOf(tool).join(' ')) ? 'action' : kind;
}

// Agents have few tools and call them often.
const inferred = new Map<string, EventKind>();
const MOST_REMEMBERED = 5_000;

function rememberedKind(name: string): EventKind {
  let kind = inferred.get(name);
  if (!kind) {
    if (inferred.size >= MOST_REMEMBERED) inferred.clear();
    kind = inferKind(name);
    inferred.set(name, kind);
  }
  return kind;
}

/** Editor tools often take `{"command": "view"}` as well, which changes nothing. */
function onlyViews(args: unknown): boolean {
  return typeof args === 'object' && args !== null && 'command' in args && args.command === 'view';
}

/** The sort of tool that was called: from the agent's settings, else from its name. */
function toolKindOf({ tool = '', args }: RunEvent, toolKinds: Settings['toolKinds']): EventKind {
  const given = Object.hasOwn(toolKinds, tool) ? toolKinds[tool] : undefined;
  if (given) return given;
  const named = rememberedKind(tool);
  return named === 'edit' && onlyViews(args) ? 'read' : named;
}

const BOOKKEEPING = /submit|answer|finish|complet|think|todo|plan(?![a-z])/i;

/** Whether a tool of no known kind hands in the answer, or keeps the agent's own notes. */
export function isBookkeeping(tool: string): boolean {
  return BOOKKEEPING.test(tool);
}

/** An edit can be made again or undone, and an action cannot. */
export function isChange(kind: EventKind): boolean {
  return kind === 'edit' || kind === 'action';
}

/** A check gives a verdict on the work. */
export function isCheck(kind: EventKind): boolean {
  return kind === 'test' || kind === 'build' || kind === 'review';
}

/** A look-up asks for something, so it can come back empty. */
export function isLookup(kind: EventKind): boolean {
  return isFinder(kind) || kind === 'read' || kind === 'discovery';
}

/** A finder returns things that are worth reading. */
export function isFinder(kind: EventKind): boolean {
  return kind === 'search' || kind === 'references';
}

/** What a call set out to do. Its result is read in that light. */
export interface Purpose {
  kind: EventKind;
  command: Command | undefined;
  /** What it shows as it stands: a `file`, or a `log` or other lines that may well be errors. */
  shows: 'file' | 'log' | undefined;
}

const NO_NAMES = new Map();
const DATABASE_TOOL = /sql|query|database|db(?![a-z])/i;
/** These run a program's source, in which `patch = …` is no command. */
const INTERPRETER = /python|javascript|code(?![a-z])/i;
const LOG = /(?:^|[^a-z])logs?(?![a-z])|[a-z]Logs?\b|stderr/;
const FILE = /^[^:]*\.[a-z]{1,5}$/;

function shownBy(
  { tool = '', args, target }: RunEvent,
  kind: EventKind,
  command: Command | undefined,
): Purpose['shows'] {
  if (kind !== 'read' && kind !== 'search') return undefined;
  if (command) return command.isSql || command.target?.includes('://') ? undefined : 'log';
  const name = kind === 'read' ? (target ?? nameInArguments(args, false, NO_NAMES) ?? '') : '';
  if (LOG.test(tool) || LOG.test(name)) return 'log';
  return FILE.test(name) ? 'file' : undefined;
}

/** The kind is the posted one, else that of the command that a shell or database was given, else the tool's. */
export function purposeOf(event: RunEvent, toolKinds: Settings['toolKinds']): Purpose {
  const { tool = '', args } = event;
  const toolKind = toolKindOf(event, toolKinds);
  const isShell = toolKind === 'shell' || event.kind === 'shell';
  const isDatabase = toolKind === 'search' && DATABASE_TOOL.test(tool) && !Object.hasOwn(toolKinds, tool);
  const command = isShell || isDatabase ? commandIn(args, isShell, INTERPRETER.test(tool)) : undefined;
  const kind = event.kind ?? command?.kind ?? toolKind;
  return { kind, command, shows: event.status ? undefined : shownBy(event, kind, command) };
}

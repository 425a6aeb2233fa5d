// What well-known programs do, and which of their arguments they do it to.

import type { EventKind } from '../../contract/vocabulary.js';
import { lexicon, wordsOf } from '../words.js';
import type { Invocation } from './shell-line.js';

export interface Action {
  kind: EventKind;
  target?: string | undefined;
  /** A test runner that only lists or compiles its tests. */
  runsNoTest?: boolean | undefined;
}

/** Options of `grep`, `head` and their kin whose value is the next word. */
const TAKES_VALUE = /^(?:-[ABCmgtk]|--(?:include|exclude|exclude-dir|glob|type))$/;
const LAUNCHER_TAKES_VALUE = /^-(?:[Cf]|pl|-prefix|-filter)$/;
const ASKS_ABOUT_ITSELF = /^--(?:version|help)$/;
const RUNS_NO_TEST =
  /^(?:--(?:co|collect-?only|list(?:-?[Tt]ests)?|no-run|dry-run|fixtures|setup-(?:only|plan))|-?list)$/;

/** `/usr/bin/python3.11` is `python`. */
function programOf(word = ''): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1).toLowerCase();
  return name.startsWith('python') ? 'python' : name.replace(/\.exe$/, '');
}

function operandsOf(words: string[], takesValue = TAKES_VALUE): string[] {
  return words.filter(
    (word, at) => at > 0 && !/^(?:-|\d+$)/.test(word) && !takesValue.test(words[at - 1] ?? ''),
  );
}

function isPath(word: string): boolean {
  return /\w\.[A-Za-z]|\w\/|\/\w/.test(word) && !/[\s=$*]/.test(word);
}

function taskIn(name: string): EventKind | undefined {
  return wordsOf(name)
    .map((word) => TASKS.get(word))
    .find(Boolean);
}

/** A script is a test when it or its first argument says so: `run_tests.sh`, `manage.py test`. */
function scriptAction(words: string[]): Action {
  const [script = '', task] = words;
  if (task === 'test') return { kind: 'test', target: operandsOf(words).find(isPath) };
  const target = isPath(script) ? script : undefined;
  return { kind: target && taskIn(programOf(script)) === 'test' ? 'test' : 'shell', target };
}

function launcherAction(program: string, words: string[]): Action | undefined {
  const operands = operandsOf(words, LAUNCHER_TAKES_VALUE);
  const [first = ''] = operands;
  if (['run', 'exec'].includes(first) || PROGRAMS.get(first) === 'test') {
    const inner = actionOfWords(
      words.slice(words.indexOf(first) + (PROGRAMS.has(first) && first !== 'exec' ? 0 : 1)),
    );
    if (inner && inner.kind !== 'shell') return inner;
  }
  if (['install', 'add', 'i', 'get', 'pip'].includes(first)) return { kind: 'shell' };
  const tasks = operands
    .filter((operand) => !isPath(operand))
    .slice(0, 3)
    .map(taskIn);
  const builds = program === 'make' && first !== 'clean' ? 'build' : 'shell';
  return {
    kind: tasks.includes('test') ? 'test' : (tasks.find(Boolean) ?? builds),
    target: operands.find(isPath),
  };
}

function interpreterAction(words: string[]): Action | undefined {
  if (words[1] === '--test') return { kind: 'test' };
  if (words.includes('-m')) return actionOfWords(words.slice(words.indexOf('-m') + 1));
  const script = words.findIndex((word, at) => at > 0 && !word.startsWith('-'));
  return script < 0 || /^-[ce]$/.test(words[script - 1] ?? '')
    ? { kind: 'shell' }
    : scriptAction(words.slice(script));
}

/** A search is about what it seeks, and the rest are about their last file. */
function targetFor(kind: EventKind, program: string, words: string[]): string | undefined {
  const operands = operandsOf(words);
  if (program === 'find') return words.find((_, at) => /^-i?name$/.test(words[at - 1] ?? ''));
  if (kind === 'search') return operands[0];
  if (program === 'sed' || program === 'awk' || program === 'jq') operands.shift();
  return operands.findLast(isPath) ?? (kind === 'read' || kind === 'edit' ? operands.at(-1) : undefined);
}

function actionOfWords(given: string[]): Action | undefined {
  const start = given.findIndex(
    (word) => !/^(?:\w+=|-|\d+[smh]?$)/.test(word) && PROGRAMS.get(word) !== 'wrapper',
  );
  if (start < 0) return undefined;
  const words = given.slice(start);
  const program = programOf(words[0]);
  const role = PROGRAMS.get(program);
  if (role === 'aside') return undefined;
  if (words.some((word) => ASKS_ABOUT_ITSELF.test(word))) return { kind: 'shell' };
  if (program === 'git') {
    const [verb = '', sought] = operandsOf(words);
    const kind = GIT.get(verb) ?? 'shell';
    return { kind, target: kind === 'search' ? sought : words.findLast(isPath) };
  }
  if (
    (program === 'sed' || program === 'perl') &&
    words.some((word) => /^-[a-zE]{0,2}i|^--in-place/.test(word))
  ) {
    return { kind: 'edit', target: operandsOf(words).slice(1).at(-1) };
  }
  if (role === 'launcher') return launcherAction(program, words);
  if (role === 'interpreter') return interpreterAction(words);
  return role && role !== 'wrapper'
    ? { kind: role, target: targetFor(role, program, words) }
    : scriptAction(words);
}

/** Undefined for one that does nothing of note, such as `cd`, or a filter on another's output. */
export function actionOf({ words, writes, pipedFrom }: Invocation): Action | undefined {
  const action = actionOfWords(words);
  // Text that is printed into a file is an edit. A program's log is not.
  const isText = !pipedFrom || ['echo', 'printf', 'cat'].includes(pipedFrom);
  if (writes && isText && (!action || action.kind === 'read')) return { kind: 'edit', target: writes };
  if (action?.kind === 'test') action.runsNoTest = words.some((word) => RUNS_NO_TEST.test(word));
  if (words.includes('tee')) return isText ? action : undefined;
  return pipedFrom && (action?.kind === 'read' || action?.kind === 'shell') ? undefined : action;
}

type Role = EventKind | 'wrapper' | 'launcher' | 'interpreter' | 'aside';

const PROGRAMS = lexicon<Role>({
  search: 'grep egrep fgrep zgrep rg ag ack find fd locate findstr select-string pgrep',
  read: 'cat head tail less more nl bat sed awk jq xxd od hexdump strings zcat curl get-content',
  discovery: 'ls dir tree pwd which whereis file stat du wc get-childitem',
  edit: 'patch apply_patch tee touch mv cp rm ln truncate set-content',
  test: 'pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest bats nosetests prove',
  build: `tsc gcc g++ cc c++ clang clang++ javac rustc gfortran cmake ninja msbuild webpack py_compile
    eslint ruff mypy pyright flake8 pylint shellcheck golangci-lint rubocop pdflatex`,
  // These run the program that follows them.
  wrapper: 'sudo env time timeout nice nohup xargs exec npx bunx uvx pnpx xvfb-run do then else if ! {',
  // These take a task: `cargo test`, `npm run build`.
  launcher: `npm pnpm yarn bun deno cargo go dotnet mvn mvnw gradle gradlew make just rake mix sbt swift bazel
    uv poetry pipenv pdm hatch bundle composer flutter dart zig stack cabal playwright rails coverage`,
  interpreter: 'python node ruby php perl bash sh zsh tsx ts-node rscript',
  aside: 'cd pushd popd echo printf export set source . true : done fi for } sleep',
});

/** Words in the name of a task or a script. */
const TASKS = lexicon<EventKind>({
  test: 'test tests runtests nextest spec verify',
  build: 'build compile check typecheck lint clippy vet package assemble',
});

const GIT = lexicon<EventKind>({
  search: 'grep',
  read: 'diff show log blame',
  discovery: 'status ls-files branch',
  edit: 'apply restore revert merge rebase cherry-pick mv rm',
});

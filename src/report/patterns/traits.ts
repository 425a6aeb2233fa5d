// The things about a run that a person can act on, such as "calls charge_card" or "its goal says refund".
// A trait's id says what it means, as in "tool:charge_card", so it is the same in every report.

import { LIMITS } from '../../contract/limits.js';
import type { RunFields } from '../../contract/run.js';
import { cut } from '../../contract/text.js';
import { type EventKind, FINDING_MEANINGS, type FindingCode } from '../../contract/vocabulary.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import type { RunState } from '../../scoring/run-state.js';
import { caseless } from '../../scoring/words.js';
import { named, shortened } from '../present/format.js';
import { type CallsSummary, type ErrorRow, UNNAMED_TOOL } from '../summary/calls.js';
import type { FindingsSummary } from '../summary/findings.js';

const MOST_GOAL_WORDS = 32;
const GOAL_WORD = /(?<![\p{L}\p{N}@._/-])\p{L}[\p{L}\p{M}]{2,23}(?![\p{L}\p{N}@_/]|[.-][\p{L}\p{N}])/gu;
const FILLER = new Set(
  `the and for with that this from are was were has have had not but you your our their its his her they them
  there here what which who when where how why can could would should will please into about than then also
  any all each been being does did just like need want some such these those very only out get use using`.split(
    /\s+/,
  ),
);

/** What a summary keeps for traits alone. */
export function summariseTraits(run: Pick<RunFields, 'goal' | 'result'>, { calls, draft }: RunState) {
  const words = new Set(caseless(run.goal ?? '').match(GOAL_WORD));
  const goalWords = [...words].filter((word) => !FILLER.has(word)).slice(0, MOST_GOAL_WORDS);
  const emptyTools = new Set(calls.flatMap(({ tool, status }) => (tool && status === 'empty' ? tool : [])));
  const shellKinds = new Set(calls.flatMap(({ kind, viaShell }) => (viaShell && kind in WORK ? kind : [])));
  const last = calls.at(-1);
  return {
    ...(goalWords.length > 0 && { goalWords: goalWords.join(' ') }),
    ...(emptyTools.size > 0 && { emptyTools: [...emptyTools] }),
    // The kinds of call that a shell was used for.
    ...(shellKinds.size > 0 && { shellKinds: [...shellKinds] }),
    ...(last && { lastCall: [last.tool ?? UNNAMED_TOOL, last.status] as const }),
    ...((run.result ?? draft?.draft ?? '') !== '' && { answered: true }),
  };
}

const WORK: Partial<Record<EventKind, string>> = {
  search: 'search',
  read: 'read a file',
  edit: 'edit a file',
  action: 'take an action',
  test: 'run tests',
  build: 'run a build',
};

const TIMES = [2, 3, 5, 10, 20, 50];
const LENGTHS = [1, 3, 5, 10, 20, 40, 80, 160];

/** Before an id, it stands for the runs that lack the trait. */
export const NOT = 'not:';

export const toolTrait = (tool: string): string => `tool:${cut(tool, LIMITS.nameCharacters)}`;
const errorTrait = ([tool, kind]: ErrorRow): string => `error:${fingerprint([tool, kind]).toString(36)}`;

type Traited = ReturnType<typeof summariseTraits> &
  CallsSummary &
  FindingsSummary & { errors?: ErrorRow[]; intent: string; calls: number } & Pick<RunFields, 'outcome'>;

export function traitsOf(run: Traited): string[] {
  const traits = [`intent:${cut(run.intent, LIMITS.nameCharacters)}`];
  for (const [tool, calls, , failed] of run.tools ?? []) {
    const called = toolTrait(tool);
    traits.push(called);
    if (failed > 0) traits.push(`fails:${called}`);
    if (run.emptyTools?.includes(tool)) traits.push(`empty:${called}`);
    for (const times of TIMES) if (calls >= times) traits.push(`${times}:${called}`);
  }
  for (const error of run.errors ?? []) traits.push(errorTrait(error));
  for (const kind of run.shellKinds ?? []) traits.push(`shell:${kind}`);
  // Whether `no_evidence` is raised depends on the policy.
  for (const code of [...(run.deciding ?? []), ...(run.informing ?? [])])
    if (code !== 'no_evidence') traits.push(`finding:${code}`);
  if (run.lastCall) {
    const [tool, status] = run.lastCall;
    traits.push(`last:${toolTrait(tool)}`);
    if (status !== 'ok') traits.push(status === 'empty' ? 'ends:empty' : 'ends:failed');
  }
  if (run.outcome === 'failure') traits.push('outcome:failure');
  if (run.answered) traits.push('answer');
  for (const word of run.goalWords?.split(' ') ?? []) traits.push(`word:${word}`);
  for (const length of LENGTHS) if (run.calls >= length) traits.push(`calls:${length}`);
  return traits;
}

export function hasTrait(run: Traited, id: string): boolean {
  return id.startsWith(NOT) ? !traitsOf(run).includes(id.slice(NOT.length)) : traitsOf(run).includes(id);
}

/** Each form of id, with the words that follow "Runs". Those of `not:` are the lacks that are worth a look. */
const WORDINGS: [RegExp, (first: string, second: string) => string][] = [
  [/^tool:(.*)/s, (tool) => `that call ${tool}`],
  [/^not:tool:(.*)/s, (tool) => `that never call ${tool}`],
  [
    /^(\d+):tool:(.*)/s,
    (times, tool) => `that call ${tool} ${times === '2' ? 'more than once' : `${times} times or more`}`,
  ],
  [/^fails:tool:(.*)/s, (tool) => `in which ${tool} fails`],
  [/^empty:tool:(.*)/s, (tool) => `in which ${tool} finds nothing`],
  [/^last:tool:(.*)/s, (tool) => `whose last call is ${tool}`],
  [/^not:last:tool:(.*)/s, (tool) => `that do not end with ${tool}`],
  [/^error:\w+$/, () => 'that met this error'],
  [/^shell:(\w+)$/, (kind) => `that ${WORK[kind as EventKind]} in the shell`],
  [/^not:shell:(\w+)$/, (kind) => `that never ${WORK[kind as EventKind]} in the shell`],
  [/^finding:(\w+)$/, (code) => `in which ${FINDING_MEANINGS[code as FindingCode]}`],
  [/^ends:failed$/, () => 'whose last call fails'],
  [/^ends:empty$/, () => 'whose last call finds nothing'],
  [/^outcome:failure$/, () => 'in which the agent says that it failed'],
  [/^not:answer$/, () => 'that end without an answer'],
  [/^intent:(.*)/s, (intent) => `with the intent ${named(intent)}`],
  [/^word:(.*)/s, (word) => `whose goal says ${named(word)}`],
  [/^not:calls:1$/, () => 'that make no call'],
  [/^calls:(\d+)$/, (calls) => (calls === '1' ? 'that make any call' : `of ${calls} calls or more`)],
  [/^not:calls:(\d+)$/, (calls) => `of fewer than ${calls} calls`],
];

/** As in "Runs that never call verify_identity". Undefined for an id that names no trait. */
export function describeTrait(id: string, error?: { tool: string; kind: string }): string | undefined {
  if (error) return `Runs in which ${shortened(error.tool, 60)} fails with “${error.kind}”`;
  for (const [form, words] of WORDINGS) {
    const [found, first = '', second = ''] = form.exec(id) ?? [];
    if (found) return `Runs ${words(shortened(first, 60), shortened(second, 60))}`;
  }
  return undefined;
}

// The kinds of run that are wrong more often than the rest. Every trait is tested, with a task's runs
// weighted so that together they count for no more than they tell. A pattern is an association, not a cause.
import { sum } from 'simple-statistics';
import type { Report } from '../../contract/report.js';
import {
  chanceOfExcess,
  discoveryCutOff,
  intraclassCorrelation,
} from '../../statistics/bounds/association.js';
import { differenceInterval, type Proportion, wilsonInterval } from '../../statistics/bounds/intervals.js';
import type { CallsTally } from '../aggregate/calls.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes, ratio } from '../aggregate/counting.js';
import { type RunTable, VERDICT, verdictAt } from '../aggregate/run-table.js';
import type { Tally } from '../aggregate/tally.js';
import { forEachTrait, type TraitTable } from './trait-table.js';
import { describeTrait, NOT, toolTrait } from './traits.js';

type Pattern = Report['patterns'][number];

const MOST_PATTERNS = 8;
const MOST_POSSIBLE = 3;
/** More labelled runs than these, the newest, would take longer to test and show nothing new. */
const MOST_TESTED = 20_000;

/** The share of `clear` patterns that may be false, and the part of that allowance which goes to words. */
const FALSE_DISCOVERIES = { all: 0.05, words: 0.01 };
/** The chance under which a trait is worth showing as a lead, or adds to the patterns before it. */
const NOTABLE = 0.01;
const FEWEST_TASKS = 5;
/** With runs enough any gap is beyond chance. One counts from this size, or where it doubles the wrong runs. */
const SMALLEST_GAP = 0.1;

/** The labelled runs under test, each with the number of its task. A run is `open` until a pattern covers it. */
type Sample = ReturnType<typeof sampleOf>;

type Candidate = {
  id: string;
  description: string;
  /** The positions in the sample of the runs that have the trait. With `lacking`, the pattern is the others. */
  holders: number[];
  lacking: boolean;
  code: number;
  sort: 'calls' | 'word' | 'length';
};

export function patternsOf(tally: Tally): Pattern[] {
  const { traits, table } = tally;
  const rows = newestLabelledRows(table);
  const sample = sampleOf(table, rows);
  const candidates = candidatesOf(tally, rows, sample);
  const chosen = choose(candidates, sample);
  const rank = ({ strength, sort }: Chosen): number =>
    2 * Number(strength === 'possible') + Number(sort === 'length');
  return measure(chosen, traits, table, sample.correlation)
    .sort((a, b) => rank(a.chosen) - rank(b.chosen) || b.surelyWrong - a.surelyWrong)
    .map(({ pattern }) => pattern);
}

function newestLabelledRows({ verdict }: RunTable): number[] {
  const verdicts = verdict.values;
  const rows: number[] = [];
  for (let row = verdicts.length - 1; row >= 0 && rows.length < MOST_TESTED; row--)
    if (verdictAt(verdicts, row) !== null) rows.push(row);
  return rows.reverse();
}

function sampleOf(table: RunTable, rows: number[]) {
  const [verdicts, taskOfRow] = [table.verdict.values, table.task.values];
  const wrong = Uint8Array.from(rows, (row) => Number(verdicts[row] === VERDICT.wrong));
  const numbers = new Map<number, number>();
  const tasks = Int32Array.from(rows, (row) => entryOf(numbers, taskOfRow[row] ?? 0, () => numbers.size));
  const open = new Uint8Array(rows.length).fill(1);
  const byTask = countByTask(wrong, tasks, open);
  // `correlation` is how far the verdicts on one task agree.
  return { wrong, tasks, open, byTask, correlation: intraclassCorrelation(byTask) };
}

/** The wrong runs among each task's open ones. */
function countByTask(wrong: Uint8Array, tasks: Int32Array, open: Uint8Array): Proportion[] {
  const byTask: Proportion[] = [];
  tasks.forEach((task, position) => {
    byTask[task] ??= { count: 0, n: 0 };
    if (!open[position]) return;
    byTask[task].n++;
    byTask[task].count += wrong[position] ?? 0;
  });
  return byTask;
}

/** The tool that makes most calls, if there is one. To call it often is only to be a long run. */
function mainToolOf({ tools, waste }: CallsTally): string | undefined {
  const main = [...tools].find(([, tool]) => tool.waste.calls > (2 / 3) * waste.calls);
  return main && toolTrait(main[0]);
}

function candidatesOf({ traits, calls }: Tally, rows: number[], { tasks }: Sample): Candidate[] {
  const mainTool = mainToolOf(calls);
  const positions = new Int32Array(traits.counts.values.length).fill(-1);
  for (const [position, row] of rows.entries()) positions[row] = position;
  const holdersOf = new Map<number, number[]>();
  function hold(code: number, row: number): void {
    const position = positions[row] ?? -1;
    if (position >= 0) entryOf(holdersOf, code, () => []).push(position);
  }
  forEachTrait(traits, hold, rows[0]);

  function spansTasks(holders: number[]): boolean {
    const seen = new Set<number | undefined>();
    return holders.some((position) => seen.add(tasks[position]).size >= FEWEST_TASKS);
  }
  return [...holdersOf].flatMap(([code, holders]) => {
    const named = traits.names.get(code);
    if (!named || rows.length - holders.length < FEWEST_TASKS || !spansTasks(holders)) return [];
    const isLength = /^calls:(?!1$)/.test(named.id) || named.id.replace(/^\d+:/, '*') === `*${mainTool}`;
    const sort = named.id.startsWith('word:') ? 'word' : isLength ? 'length' : 'calls';
    return [false, true].flatMap((lacking): Candidate[] => {
      const id = lacking ? NOT + named.id : named.id;
      const description = describeTrait(id, lacking ? undefined : named.error);
      // To lack something is a step left out only where most runs have it.
      const isVague = lacking && 2 * holders.length < rows.length;
      return description && !isVague ? [{ id, description, holders, lacking, code, sort }] : [];
    });
  });
}

/** Of each among a task's runs. Runs that agree count as one together, and independent ones each count. */
function weightIn(runs: number, correlation: number): number {
  return 1 / (1 + (runs - 1) * correlation);
}

/** Gives each candidate's chance of its excess of wrong runs, or 1 where the excess is too small to matter. */
function testOn({ wrong, tasks, open, byTask, correlation }: Sample): (candidate: Candidate) => number {
  function add(side: Proportion, count: number, n: number, sign = 1): void {
    const weight = n > 0 ? sign * weightIn(n, correlation) : 0;
    side.count += weight * count;
    side.n += weight * n;
  }
  const all = { count: 0, n: 0 };
  for (const { count, n } of byTask) add(all, count, n);
  const [runsIn, wrongIn] = [new Int32Array(byTask.length), new Int32Array(byTask.length)];

  return ({ holders, lacking }) => {
    for (const position of holders) {
      const task = tasks[position] ?? 0;
      if (!open[position]) continue;
      runsIn[task] = (runsIn[task] ?? 0) + 1;
      wrongIn[task] = (wrongIn[task] ?? 0) + (wrong[position] ?? 0);
    }
    const [having, others] = [{ count: 0, n: 0 }, { ...all }];
    for (const position of holders) {
      const task = tasks[position] ?? 0;
      const [n = 0, count = 0, whole] = [runsIn[task], wrongIn[task], byTask[task] as Proportion];
      if (n === 0) continue;
      add(having, count, n);
      add(others, whole.count, whole.n, -1);
      add(others, whole.count - count, whole.n - n);
      runsIn[task] = wrongIn[task] = 0;
    }
    const [inside, outside] = lacking ? [others, having] : [having, others];
    const [rate, otherRate] = [inside.count / inside.n, outside.count / outside.n];
    return rate >= Math.min(otherRate + SMALLEST_GAP, 2 * otherRate) ? chanceOfExcess(inside, outside) : 1;
  };
}

function withoutRunsOf({ holders, lacking }: Candidate, sample: Sample): Sample {
  const held = new Set(holders);
  const open = sample.open.map((was, position) => (held.has(position) === lacking ? was : 0));
  return { ...sample, open, byTask: countByTask(sample.wrong, sample.tasks, open) };
}

type Chosen = Candidate & Pick<Pattern, 'strength'>;

/** Takes the surest candidate, sets its runs aside, and goes on with those that still stand out among the rest. */
function choose(untested: Candidate[], whole: Sample): Chosen[] {
  const chanceOf = testOn(whole);
  const candidates = untested.map((candidate) => ({ ...candidate, chance: chanceOf(candidate) }));
  const cutOffOf = (words: boolean, rate: number): number => {
    const chances = candidates.flatMap(({ sort, chance }) => ((sort === 'word') === words ? chance : []));
    return discoveryCutOff(chances, rate);
  };
  const ofCalls = cutOffOf(false, FALSE_DISCOVERIES.all - FALSE_DISCOVERIES.words);
  const ofWords = cutOffOf(true, FALSE_DISCOVERIES.words);
  const strengthOf = ({ sort, chance }: Candidate & { chance: number }): Pattern['strength'] =>
    chance <= (sort === 'word' ? ofWords : ofCalls) ? 'clear' : 'possible';
  // There are so many words that some always stand out a little.
  const notable = candidates.filter(
    ({ sort, chance }) => chance <= (sort === 'word' ? NOTABLE / 10 : NOTABLE),
  );

  const chosen: Chosen[] = [];
  let rest = whole;
  for (const strength of ['clear', 'possible'] as const) {
    const most =
      strength === 'clear' ? MOST_PATTERNS : Math.min(MOST_PATTERNS, chosen.length + MOST_POSSIBLE);
    for (const sort of ['calls', 'word', 'length'] as const) {
      const open = notable.filter(
        (candidate) => candidate.sort === sort && strengthOf(candidate) === strength,
      );
      while (chosen.length < most && !(sort === 'length' && chosen.some((other) => other.sort === sort))) {
        const surest = surestOf(open, rest);
        if (!surest) break;
        chosen.push({ ...surest, strength });
        rest = withoutRunsOf(surest, rest);
      }
    }
  }
  return chosen;
}

/** Of traits that pick out the same runs, the earlier says more. */
const MOST_TELLING = ['error:', 'not:tool:', 'finding:', 'fails:', 'empty:', 'tool:', 'not:shell:'];

function surestOf(candidates: Candidate[], sample: Sample): Candidate | undefined {
  if (candidates.length === 0) return undefined;
  const chanceOf = testOn(sample);
  const tested = candidates
    .map((candidate) => ({ ...candidate, surprise: -Math.log(chanceOf(candidate) || Number.MIN_VALUE) }))
    .filter(({ surprise }) => surprise >= -Math.log(NOTABLE));
  const best = tested.reduce((most, { surprise }) => Math.max(most, surprise), 0);
  const telling = ({ id }: Candidate): number =>
    MOST_TELLING.toReversed().findIndex((start) => id.startsWith(start));
  return tested
    .filter(({ surprise }) => surprise >= 0.9 * best)
    .sort((a, b) => telling(b) - telling(a) || b.surprise - a.surprise || (a.id < b.id ? -1 : 1))[0];
}

/** `surelyWrong` is the low end of `extraWrong`, by which a sharp pattern goes before a broad and faint one. */
type Measured = { chosen: Chosen; pattern: Pattern; surelyWrong: number };

/** The figures are of all runs, so that each count is that of its list. */
function measure(all: Chosen[], traits: TraitTable, table: RunTable, correlation: number): Measured[] {
  const [verdicts, reported, tasks] = [table.verdict.values, table.reported.values, table.task.values];
  const holding = new Map(all.map(({ code }) => [code, new Uint8Array(verdicts.length)]));
  if (all.length > 0) forEachTrait(traits, (code, row) => holding.get(code)?.fill(1, row, row + 1));
  return all.flatMap((chosen) => {
    const { id, description, strength, code, lacking } = chosen;
    const [inside, outside, stated] = [noOutcomes(), noOutcomes(), { sum: 0, n: 0 }];
    const byTask = new Map<number | undefined, number>();
    holding.get(code)?.forEach((holds, row) => {
      const isInside = Boolean(holds) !== lacking;
      countOutcome(isInside ? inside : outside, verdictAt(verdicts, row));
      if (!isInside || verdictAt(verdicts, row) === null) return;
      byTask.set(tasks[row], 1 + (byTask.get(tasks[row]) ?? 0));
      if (Number.isNaN(reported[row])) return;
      stated.sum += reported[row] ?? 0;
      stated.n++;
    });
    const rightOf = ({ correct, wrong }: Outcomes): Proportion => ({ count: correct, n: correct + wrong });
    const [own, rest, { runs }] = [rightOf(inside), rightOf(outside), inside];
    const [accuracy, otherAccuracy] = [own.count / own.n, rest.count / rest.n];
    if (accuracy >= otherAccuracy) return [];
    const n = sum([...byTask.values()].map((size) => size * weightIn(size, correlation)));
    const shares = {
      labelled: own.n,
      accuracy,
      ...wilsonInterval({ count: accuracy * n, n }),
      otherAccuracy,
    };
    const [extraWrong, confidence] = [runs * (otherAccuracy - accuracy), ratio(stated.sum, stated.n)];
    const pattern = { id, description, strength, runs, ...shares, extraWrong, confidence };
    return { chosen, pattern, surelyWrong: runs * differenceInterval(rest, own).low };
  });
}

const TASKS_NAMED = 10;

/** The tasks with two labelled runs or more, all of them wrong. */
export function failingTasksOf({ wrongTasks }: TraitTable, table: RunTable): Report['failingTasks'] {
  const [tasks, verdicts] = [table.task.values, table.verdict.values];
  const outcomes = new Map<number, Outcomes>();
  for (let row = 0; row < tasks.length && wrongTasks.size > 0; row++) {
    const task = tasks[row] ?? 0;
    if (wrongTasks.has(task)) countOutcome(entryOf(outcomes, task, noOutcomes), verdictAt(verdicts, row));
  }
  const failing = [...outcomes]
    .filter(([, { correct, wrong }]) => correct === 0 && wrong > 1)
    .map(([task, { wrong }]) => ({ task: wrongTasks.get(task) ?? '', wrong }))
    .sort((a, b) => b.wrong - a.wrong || (a.task < b.task ? -1 : 1));
  return { count: failing.length, tasks: failing.slice(0, TASKS_NAMED) };
}

// The judge's flags, and its reading of a file's runs.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import pLimit from 'p-limit';
import { name } from '../contract/fields.js';
import { Problem } from '../contract/problem.js';
import { wholeNumberText } from '../contract/queries.js';
import { provenanceOf } from '../contract/rules/verdict.js';
import { labelOf, type StoredRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { counted } from '../report/present/format.js';
import {
  CALLS_AT_ONCE,
  connect,
  type Failure,
  type JudgeOptions,
  MOST_TRIES,
  type Opinion,
} from '../service/judge/model.js';
import { isJudgeable, type Prompt, promptOf, signatureOf, stateOf } from '../service/judge/prompt.js';
import { parsedBy, secretUrl, withVariable } from './options.js';
import { createProgress, note } from './output.js';

export type JudgeFlags = {
  judgeUrl?: string;
  judgeModel?: string;
  judgeCallsPerDay: number;
  judgeTimeout: number;
};

export function addJudgeFlags(command: Command): void {
  const isService = command.name() === 'serve';
  const options = [
    new Option(
      '--judge-url <url>',
      'the base of a Chat Completions API, to which runs are sent to be judged',
    ).argParser(secretUrl('--judge-url')),
    new Option(
      '--judge-model <name>',
      'the model that judges; its key goes in CALIBRANT_JUDGE_KEY',
    ).argParser(parsedBy(name)),
    new Option('--judge-calls-per-day <count>', `the most calls to it${isService ? '' : ' in all'}`)
      .default(1_000)
      .argParser(parsedBy(wholeNumberText(1, 1_000_000_000))),
    new Option(
      '--judge-timeout <seconds>',
      `the longest that ${isService ? 'an agent' : 'a call'} waits for it`,
    )
      .default(isService ? 20 : 120)
      .argParser(parsedBy(wholeNumberText(1, 600))),
  ];
  // A file is sent nowhere unless the command itself says so.
  for (const option of options) command.addOption(isService ? withVariable(option) : option);
}

export function judgeOptionsOf({
  judgeUrl: url,
  judgeModel: model,
  judgeCallsPerDay,
  judgeTimeout,
}: JudgeFlags): JudgeOptions | undefined {
  if (!url && !model) return undefined;
  if (!url || !model) throw new Problem(400, 'give both --judge-url and --judge-model, or neither');
  const key = process.env.CALIBRANT_JUDGE_KEY?.trim();
  return { url, model, key, callsPerDay: judgeCallsPerDay, timeout: judgeTimeout };
}

/** In a row, after which the rest of the file is not tried. */
const MOST_FAILURES = 2 * CALLS_AT_ONCE;

/** Gives the runs their judgements, labelled ones first. */
export async function judgeFile(
  runs: StoredRun[],
  options: JudgeOptions | undefined,
  settings: Settings,
): Promise<void> {
  if (!options) return;
  const model = await connect(options, options.timeout);
  const mostCalls = options.callsPerDay;
  const isTrusted = ({ labels }: StoredRun): number => Number(provenanceOf(labels).trusted);
  const wanted = runs
    .filter(isJudgeable)
    .reverse()
    .sort((a, b) => isTrusted(b) - isTrusted(a));
  const replies = new Map<string, Promise<Opinion | undefined>>();
  const progress = createProgress();
  let failure: Failure | undefined;
  let judged = 0;

  async function ask(prompt: Prompt): Promise<Opinion | undefined> {
    for (
      let tries = 0;
      tries < MOST_TRIES && failure?.fault !== 'setup' && model.failures < MOST_FAILURES;
    ) {
      await sleep(Math.max(0, model.restUntil - Date.now()));
      if (model.calls >= mostCalls) break;
      const reply = await model.ask(prompt);
      if (!('fault' in reply)) return reply;
      failure = reply;
      tries++;
    }
    return undefined;
  }
  await pLimit(CALLS_AT_ONCE).map(wanted, async (run) => {
    const prompt = promptOf(run, settings);
    const state = stateOf(model.name, prompt);
    if (run.judgement?.state !== state) {
      if (!replies.has(state)) replies.set(state, ask(prompt));
      const opinion = await replies.get(state);
      if (!opinion) return;
      run.judgement = { ...opinion, ...signatureOf(model.name, settings), state };
      run.labels.push({ ...labelOf(run.judgement), at: new Date().toISOString() });
    }
    judged++;
    progress(() => `judged ${judged} of ${counted(wanted.length, 'run')}`);
  });

  if (judged === 0 && failure) throw new Problem(503, failure.message);
  if (judged < wanted.length) {
    const why =
      model.calls >= mostCalls ? 'the calls are spent: raise --judge-calls-per-day' : failure?.message;
    note(`${counted(wanted.length - judged, 'run')} got no judgement, since ${why}`);
  }
  note(
    `the judge read ${counted(judged, 'run')}, in ${counted(model.calls, 'call')} and ${counted(model.tokens, 'token')}`,
  );
}

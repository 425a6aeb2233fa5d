// Judges finished runs unasked: first those with a trusted label, which certify its gate, and then the newest.

import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import { isBareDraft } from '../../contract/rules/events.js';
import type { Run } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import { turnsUpToResult } from '../../contract/turns.js';
import { isQuestion } from '../../scoring/answer/reply.js';
import { trajectoryOf } from '../../scoring/trajectory.js';
import { type Candidate, findUnjudged, markJudged } from '../../store/queries/judgements.js';
import { readWholeRun } from '../../store/queries/runs.js';
import { readSettings } from '../policies/current-policy.js';
import type { Service } from '../service.js';
import type { Judge, Reply } from './judge.js';
import { isFinished, keepJudgement } from './keep.js';
import { CALLS_AT_ONCE } from './model.js';
import { isJudgeable, promptOf, signatureOf, stateOf } from './prompt.js';

const REST_MS = 2_000;

/** Looking reads every run's row, so it gets no more than this share of the database's time. */
const LOOKING_SHARE = 0.02;

/** Runs until the signal aborts. */
export async function judgeInBackground(service: Service, judge: Judge, signal: AbortSignal): Promise<void> {
  const { queries } = service.database;
  while (!signal.aborted) {
    const start = Date.now();
    const found = await findUnjudged(queries, judge.model.name, DEFAULT_SETTINGS.judgeShare).catch(() => []);
    const restUntil = Date.now() + Math.max(REST_MS, (Date.now() - start) / LOOKING_SHARE);
    let isHeldUp = false;
    // After a failure, one call tests the judge, and on another run each time.
    const { failures } = judge.model;
    await pLimit(failures > 0 ? 1 : CALLS_AT_ONCE).map(found.slice(failures % found.length), async (run) => {
      if (isHeldUp || signal.aborted) return;
      if (!(await judgeStored(service, judge, run).catch(() => false))) isHeldUp = true;
    });
    if (isHeldUp || found.length === 0)
      await sleep(Math.max(0, Math.max(restUntil, judge.model.restUntil) - Date.now()), undefined, {
        signal,
      }).catch(() => {});
  }
}

/** Gives false where the run must be looked at again. */
async function judgeStored(service: Service, judge: Judge, candidate: Candidate): Promise<boolean> {
  const { queries } = service.database;
  const [run, settings] = await Promise.all([
    readWholeRun(queries, candidate),
    readSettings(queries, candidate.agent),
  ]);
  if (run && (isFinished(run) || candidate.correct !== null) && isJudgeable(run) && settings.judgeShare > 0) {
    const judgement = await currentJudgement(judge, run, settings, candidate);
    if (judgement === 'later') return false;
    if (judgement !== 'never' && judgement !== run.judgement)
      await keepJudgement(service, run, judgement, true);
  }
  await markJudged(queries, candidate);
  return true;
}

async function currentJudgement(
  judge: Judge,
  run: Run,
  settings: Settings,
  { trusted, correct }: Candidate,
): Promise<Reply> {
  const old = run.judgement;
  const { model, guidance } = signatureOf(judge.model.name, settings);
  // A team's own judgement stands. A new judge reads again only the labelled runs, which certify it.
  const isAnothers = old?.model !== model || old?.guidance !== guidance;
  if (old && (old.state === undefined || (isAnothers && !trusted))) return old;
  const state = stateOf(judge.model.name, promptOf(run, settings));
  const known = [old, ...run.events.map(({ judgement }) => judgement)].find((each) => each?.state === state);
  const judgement = known ?? (await judge.ask(run, settings));
  if (typeof judgement === 'string' || !(trusted && correct) || judgement.lowestAction !== undefined)
    return judgement;

  // The correct runs show how low the judge's score may be, each time that it is asked, and the run still be right.
  const lowest = { lowestAction: 1, lowestAnswer: 1 };
  for (const earlier of [...beforeEachAction(run, settings), ...atEachAnswer(run)]) {
    const reply = await judge.ask(earlier, settings);
    if (reply === 'later') return reply;
    const field = earlier.proposed ? 'lowestAction' : 'lowestAnswer';
    if (reply !== 'never') lowest[field] = Math.min(lowest[field], reply.score);
  }
  return { ...judgement, ...lowest };
}

/** All but the last of a conversation. An agent that asked at the time has their judgements already. */
function atEachAnswer(run: Run): Run[] {
  const turns = run.events.some(({ judgement }) => judgement) ? [] : turnsUpToResult(run);
  return turns.flatMap(({ role, text, after }, place) =>
    role === 'agent' && place > 0 && turns[place + 1]?.role === 'user' && !isQuestion(text, true)
      ? { ...run, turns: turns.slice(0, place), events: run.events.slice(0, after), result: text }
      : [],
  );
}

function* beforeEachAction(run: Run, { toolKinds }: Settings): Generator<Run> {
  const { calls } = trajectoryOf(run, toolKinds).state;
  let call = 0;
  for (const [place, event] of run.events.entries()) {
    if (isBareDraft(event) || calls[call++]?.kind !== 'action') continue;
    const turns = run.turns?.filter(({ after }) => after <= place);
    yield {
      ...run,
      turns,
      events: run.events.slice(0, place),
      proposed: { tool: event.tool ?? '', args: event.args },
    };
  }
}

import { LIMITS } from '../../contract/limits.js';
import { Problem, quoted } from '../../contract/problem.js';
import type { RunsQuery } from '../../contract/queries.js';
import { verdictOf } from '../../contract/rules/verdict.js';
import type { RunDetail, RunPage, ShownRun } from '../../contract/run-views.js';
import { modelOf } from '../../decision/model.js';
import { exportLines } from '../../formats/export.js';
import { maskText, storedFormsOf } from '../../formats/masking/mask.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { startRunState } from '../../scoring/run-state.js';
import type { Database } from '../../store/database.js';
import { eraseRunsById } from '../../store/maintenance/erase.js';
import { listAttempts } from '../../store/queries/attempts.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import { walkRuns } from '../../store/queries/run-pages.js';
import { all, measureRuns, readBatch, streamRuns } from '../../store/queries/runs.js';
import { requireKnown } from '../agents.js';
import { pacer } from '../pace.js';
import { publish } from '../policies/policies.js';
import type { Service } from '../service.js';
import { assessStored } from './assess.js';

export async function listRuns(service: Service, agent: string, query: RunsQuery): Promise<RunPage> {
  await requireKnown(service, agent);
  const task = query.task && maskText(query.task, (await service.redactions.get())(agent));
  return service.jobs.run('listRuns', { agent, query: { ...query, task } });
}

/** An id that holds an address or a credential is stored masked, and is still found as it was posted. */
export async function storedId({ database }: Service, agent: string, posted: string): Promise<string> {
  const runs = storedFormsOf(posted).map((id) => ({ agent, id }));
  return (runs.length > 1 && (await measureRuns(database.queries, runs))[0]?.id) || posted;
}

export async function getRun(service: Service, agent: string, id: string): Promise<RunDetail> {
  const { queries } = service.database;
  const measured = await measureRuns(queries, [{ agent, id }]);
  // Labels do not count towards a run's size, but showing it holds them in memory too.
  if (measured.some(({ oversized, bytes }) => oversized || bytes > 2 * LIMITS.runBytes)) {
    throw new Problem(
      413,
      `run ${quoted(id)} is over ${LIMITS.runBytes / 2 ** 20} MiB, too large to show: the agent's /export holds all of it`,
    );
  }
  const [record] = await readBatch(queries, measured);
  if (!record?.fields) {
    const hint = record ? ' yet, though labels are waiting for it' : '';
    throw new Problem(404, `agent ${quoted(agent)} has no run ${quoted(id)}${hint}`);
  }
  const run = {
    agent,
    id,
    ...record.fields,
    events: await all(record.events),
    labels: await all(record.labels),
  };
  const verdict = verdictOf(run.labels);
  const assessment = await assessStored(service, run);
  const policy = await service.policies.current(agent, run.version);
  const reasons =
    assessment.scores.probability === null ? [] : await service.jobs.run('explainRun', { id, policy });
  return {
    ...run,
    correct: verdict?.correct ?? null,
    labelledBy: verdict?.source ?? null,
    assessment,
    reasons,
  };
}

/** Erases its events and labels too. A policy that learned from it stands until the next fit. */
export async function deleteRun(service: Service, agent: string, id: string): Promise<number> {
  const erased = await eraseRunsById(service.database, agent, storedFormsOf(id));
  if (erased === 0) throw new Problem(404, `agent ${quoted(agent)} has no run ${quoted(id)}`);
  // It may have been the newest run, which says whose version's policy is served.
  await publish(service, agent);
  return erased;
}

/** NDJSON in pieces, read from the database only as fast as they are taken. */
export function exportAgent({ database }: Service, agent: string): AsyncGenerator<string> {
  return inPieces(runLines(database, agent));
}

/** The same, with what scoring says of each run in place of the run. */
export function exportScores(service: Service, agent: string): AsyncGenerator<string> {
  return inPieces(scoreLines(service, agent));
}

async function* runLines(database: Database, agent: string): AsyncGenerator<string> {
  for await (const page of walkRuns(database, agent, { withWaiting: true }, { order: 'id' })) {
    const wanted = page.map(({ id }) => ({ agent, id }));
    for await (const record of streamRuns(database.queries, wanted)) yield* exportLines(record);
  }
}

async function* scoreLines(service: Service, agent: string): AsyncGenerator<string> {
  const { database } = service;
  const pause = pacer();
  for await (const page of walkRuns(database, agent, {}, { order: 'id' })) {
    const wanted = page.map(({ id }) => ({ agent, id }));
    const measured = await measureRuns(database.queries, wanted);
    const oversized = new Set(measured.flatMap((run) => (run.oversized ? run.id : [])));
    for (const id of oversized) yield `${JSON.stringify({ id, scores: null, answer: null, findings: [] })}\n`;
    const scorable = wanted.filter(({ id }) => !oversized.has(id));
    for await (const { id, fields, events } of streamRuns(database.queries, scorable)) {
      const run = { ...fields, agent, id, events: await all(events) };
      const { scores, answer, findings } = await assessStored(service, run, { steps: false });
      yield `${JSON.stringify({ id, scores, answer, findings })}\n`;
      if (pause.isDue()) await pause.take();
    }
  }
}

/** Short lines are sent together, since each write costs a system call. */
const PIECE_CHARACTERS = 50_000;

async function* inPieces(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let piece = '';
  for await (const line of lines) {
    piece += line;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

/** A run as its page shows it. */
export async function showRun(service: Service, agent: string, id: string): Promise<ShownRun> {
  const { queries } = service.database;
  const run = await getRun(service, agent, id);
  const policy = await service.policies.current(agent, run.version);
  const attempts = await listAttempts(queries, agent, run.task ?? id);
  const { intent } = startRunState(run, policy.settings.toolKinds);
  const outOfFold = modelOf(policy) ? await readOutOfFold(queries, agent, policy.policy) : [];
  const heldOut = outOfFold.find(([trainedOn]) => trainedOn === fingerprint(id))?.[1] ?? null;
  return { run, policy, intent, attempts, heldOut };
}

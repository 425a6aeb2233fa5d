import { LRUCache } from 'lru-cache';
import type { Scores } from '../../contract/assessment.js';
import { name } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import type { RunsQuery } from '../../contract/queries.js';
import type { RunFields } from '../../contract/run.js';
import type { ListedRun, RunPage } from '../../contract/run-views.js';
import { readTime } from '../../contract/time.js';
import type { RunSummary } from '../../report/summary/summary.js';
import type { Database } from '../../store/database.js';
import { readEnvironments } from '../../store/queries/agents.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import type { Position } from '../../store/queries/run-pages.js';
import { fieldsOnly, streamRuns } from '../../store/queries/runs.js';
import { readCurrentPolicy } from '../policies/current-policy.js';
import { heldOutProbability } from '../policies/held-out.js';
import { searchRuns } from './search.js';
import { type SummarisedRun, walkSummaries } from './summaries.js';

export async function listRuns(
  database: Database,
  { agent, query }: { agent: string; query: RunsQuery },
): Promise<RunPage> {
  const { limit, order } = query;
  const probabilityOf = probabilityByRelease(database, agent);
  const found: ListedRun[] = [];
  for await (const { id, at, version, eventCount: calls, summary } of candidates(database, agent, query)) {
    if ('unscored' in summary || (query.intent ?? summary.intent) !== summary.intent) continue;
    const { intent, correct, reported, evidence } = summary;
    const scores = { reported, evidence, probability: null };
    // Its release's model is loaded only for a run that is listed, unless the filter is on that score.
    if (query.score !== 'probability' && !inRange(scores, query)) continue;
    const withProbability = { ...scores, probability: await probabilityOf(version, id, summary) };
    if (inRange(withProbability, query))
      found.push({ id, at, intent, calls, correct, scores: withProbability });
    if (found.length > limit) break;
  }

  const runs = await withFields(database, agent, found.slice(0, limit));
  const last = found[runs.length - 1];
  return {
    runs,
    nextCursor: last && found.length > runs.length && order === 'newest' ? writeCursor(last) : null,
  };
}

/** The runs that pass every filter but those on intent and scores, which are known only from summaries. */
async function* candidates(
  database: Database,
  agent: string,
  query: RunsQuery,
): AsyncGenerator<SummarisedRun> {
  const { q = '', counted, limit, order, cursor } = query;
  const filter = {
    ...query,
    withoutCutShort: counted,
    environments:
      counted && !query.environment ? (await readEnvironments(database.queries, agent)).main : undefined,
  };
  const sifts = [query.intent, query.minScore, query.maxScore].some((value) => value !== undefined);
  const walk = {
    order,
    after: cursor ? readCursor(cursor) : undefined,
    pageSize: sifts ? undefined : limit + 1,
  };
  if (q.trim() === '') return yield* walkSummaries(database, agent, filter, walk);
  for await (const ids of searchRuns(database, agent, filter, q, walk))
    yield* walkSummaries(database, agent, { ids }, walk);
}

const MOST_RELEASES_KEPT = 20;

/** A run's page assesses it under its own release's policy, and so must the list. */
function probabilityByRelease(
  { queries }: Database,
  agent: string,
): (version: string | null, id: string, summary: RunSummary) => Promise<number | null> {
  const models = new LRUCache<string, ReturnType<typeof heldOutProbability>>({
    max: MOST_RELEASES_KEPT,
    async fetchMethod(version) {
      const policy = await readCurrentPolicy(queries, agent, version || undefined);
      return heldOutProbability(policy, await readOutOfFold(queries, agent, policy.policy));
    },
  });
  return async (version, id, summary) => (await models.forceFetch(version ?? ''))(id, summary);
}

const FULL_PAGE_CHARACTERS = 16_000_000;

/** It ends the page early once the runs' fields fill it. */
async function withFields({ queries }: Database, agent: string, found: ListedRun[]): Promise<ListedRun[]> {
  const wanted = found.map(({ id }) => fieldsOnly({ agent, id }));
  const fieldsById = new Map<string, RunFields>();
  let characters = 0;
  let end = found.length;
  for await (const { id, fields } of streamRuns(queries, wanted)) {
    const { metadata: _, turns: _turns, ...listed }: RunFields = fields ?? {};
    fieldsById.set(id, listed);
    characters += JSON.stringify(listed).length;
    if (characters < FULL_PAGE_CHARACTERS) continue;
    end = found.findIndex((run) => run.id === id) + 1;
    break;
  }
  return found.slice(0, end).map((run) => ({ ...fieldsById.get(run.id), ...run }));
}

function inRange(scores: Scores, { score, minScore, maxScore }: RunsQuery): boolean {
  if (minScore === undefined && maxScore === undefined) return true;
  const value = score ? scores[score] : (scores.reported ?? scores.evidence);
  return value !== null && value >= (minScore ?? 0) && value <= (maxScore ?? 1);
}

function writeCursor({ at, id }: Position): string {
  return Buffer.from(`${at}\n${id}`).toString('base64url');
}

function readCursor(cursor: string): Position {
  const [time = '', id = ''] = Buffer.from(cursor, 'base64url').toString().split('\n');
  const at = readTime(time);
  if (at !== null && name.safeParse(id).success) return { at, id };
  throw new Problem(400, 'cursor: pass the "nextCursor" of the last page, unchanged');
}

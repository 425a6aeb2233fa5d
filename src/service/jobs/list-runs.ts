import { LRUCache } from 'lru-cache';
import { name } from '../../contract/fields.js';
import type { Policy } from '../../contract/policy.js';
import { Problem, quoted } from '../../contract/problem.js';
import type { RunsQuery } from '../../contract/queries.js';
import type { RunFields } from '../../contract/run.js';
import type { ListedRun, RunPage } from '../../contract/run-views.js';
import { readTime } from '../../contract/time.js';
import type { FindingCode } from '../../contract/vocabulary.js';
import { decidingFindings } from '../../report/aggregate/run-findings.js';
import { firstAnswerOf } from '../../report/aggregate/tally.js';
import { describeTrait, hasTrait } from '../../report/patterns/traits.js';
import { isJudgedOnly, type RunSummary } from '../../report/summary/summary.js';
import { judgeScoreIn } from '../../scoring/features/known.js';
import type { Database } from '../../store/database.js';
import { readEnvironments } from '../../store/queries/agents.js';
import { countRuns, type RunFilter, type Walk } from '../../store/queries/run-pages.js';
import { fieldsOnly, streamRuns } from '../../store/queries/runs.js';
import { readCurrentPolicy } from '../policies/current-policy.js';
import { searchRuns } from './search.js';
import { type SummarisedRun, walkSummaries } from './summaries.js';
import { type ProbabilityOf, readProbabilities } from './tally-runs.js';

/** A filter that needs each run's summary is counted only this far. */
const MOST_COUNTED = 10_000;

type Found = { run: ListedRun; score: number };

export async function listRuns(
  database: Database,
  { agent, query }: { agent: string; query: RunsQuery },
): Promise<RunPage> {
  const { limit, order, pattern } = query;
  if (pattern !== undefined && describeTrait(pattern) === undefined)
    throw new Problem(
      400,
      `pattern: ${quoted(pattern)} is not the id of one: take it from the report's "patterns" or "errors"`,
    );
  const servedTo = policiesByRelease(database, agent);
  const filter = await filterOf(database, agent, query, servedTo);
  const cursor = query.cursor ? readCursor(query.cursor, order) : undefined;
  const counts = query.count === true && !cursor;
  const sifts = [query.intent, query.minScore, query.maxScore, query.finding, pattern, query.q].some(
    (value) => value !== undefined,
  );
  const walk: Walk = {
    order: order === 'score' || (order === 'random' && sifts) ? 'newest' : order,
    after: order === 'newest' && cursor ? { at: cursor.key, id: cursor.id } : undefined,
    pageSize: sifts || order === 'score' ? undefined : limit + 1,
  };

  // Any order but the walk's own has to see every run, and keeps only the first so far.
  const sorts = walk.order !== order;
  const isBefore = (a: Found, b: Found): number => a.score - b.score || (a.run.id < b.run.id ? -1 : 1);
  let [found, total] = [[] as Found[], 0];
  for await (const each of matchingRuns(database, agent, query, filter, walk, servedTo)) {
    if (order === 'random') each.score = Math.random();
    const isListed = cursor && (each.score - Number(cursor.key) || (each.run.id > cursor.id ? 1 : -1)) < 0;
    if (order === 'score' && isListed) continue;
    total++;
    if (sorts || total <= limit + 1) found.push(each);
    if (found.length > 2 * (limit + 1)) found = found.sort(isBefore).slice(0, limit + 1);
    if (!sorts && total > (counts && sifts ? MOST_COUNTED : limit)) break;
  }
  if (sorts) found.sort(isBefore);

  const runs = await withFields(database, agent, found.slice(0, limit));
  const last = found[runs.length - 1];
  const hasMore = last !== undefined && found.length > runs.length && order !== 'random';
  const exact = sorts || !sifts || total <= MOST_COUNTED;
  return {
    runs,
    nextCursor: hasMore ? writeCursor(order === 'score' ? `${last.score}` : last.run.at, last.run.id) : null,
    ...(counts && {
      total: {
        runs: sifts ? (exact ? total : MOST_COUNTED) : await countRuns(database.queries, agent, filter),
        exact,
      },
    }),
  };
}

/** The filters that SQL can apply. A link from a report lists just the runs that its count is of. */
async function filterOf(
  database: Database,
  agent: string,
  query: RunsQuery,
  servedTo: ServedTo,
): Promise<RunFilter> {
  const { counted, correct, labelled, pattern, finding, environment } = query;
  const asInReport = (counted || pattern !== undefined || finding !== undefined) && environment === undefined;
  const byVerdict = counted && (correct ?? labelled) !== undefined;
  const needsAudit = byVerdict && labelled !== false && (await servedTo(query.version)).policy.judgeRefuted;
  return {
    ...query,
    environments: asInReport ? (await readEnvironments(database.queries, agent)).main : undefined,
    withoutCutShort: byVerdict,
    trusted: needsAudit || undefined,
  };
}

/** The runs that pass every filter, also those that need their text or their summary. */
async function* matchingRuns(
  database: Database,
  agent: string,
  query: RunsQuery,
  filter: RunFilter,
  walk: Walk,
  servedTo: ServedTo,
): AsyncGenerator<Found> {
  const { intent, pattern, finding, minScore, maxScore } = query;
  const hasFinding =
    finding && (await findingTest(database, agent, finding, filter, await servedTo(query.version)));
  const runs = searched(database, agent, query.q?.trim(), filter, walk);
  for await (const { id, at, version, eventCount: calls, summary } of runs) {
    if ('unscored' in summary || (intent ?? summary.intent) !== summary.intent) continue;
    if ((pattern !== undefined && !hasTrait(summary, pattern)) || (hasFinding && !hasFinding(id, summary)))
      continue;
    // A run's page assesses it under its own release's policy, and so must the list.
    const { policy, probabilityOf } = await servedTo(version ?? undefined);
    const probability = probabilityOf(id, summary);
    const { reported, evidence, correct, undecided } = summary;
    const judge = judgeScoreIn(summary.features);
    // Without calls there is no evidence, which is not the same as weak evidence.
    const own = { reported, evidence: summary.calls > 0 ? evidence : null, probability, judge };
    const name =
      query.score ?? (query.byDecidingScore && firstAnswerOf(policy, summary, probability).gate.score);
    const score = name ? own[name] : (reported ?? own.evidence ?? probability);
    const isInRange = score !== null && score >= (minScore ?? 0) && score <= (maxScore ?? 1);
    if ((minScore ?? maxScore) !== undefined && !isInRange) continue;
    const run = {
      id,
      at,
      intent: summary.intent,
      calls,
      correct,
      undecided,
      ...(isJudgedOnly(summary) && { byJudge: true as const }),
      scores: { reported, evidence, probability, judge },
    };
    yield { run, score: score ?? UNSCORED_LAST };
  }
}

const UNSCORED_LAST = 2;

async function* searched(
  database: Database,
  agent: string,
  words: string | undefined,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<SummarisedRun> {
  if (!words) return yield* walkSummaries(database, agent, filter, walk);
  for await (const ids of searchRuns(database, agent, words, filter, walk))
    yield* walkSummaries(database, agent, { ids }, { order: walk.order });
}

/** Tells the runs that the report counts under a finding. */
async function findingTest(
  database: Database,
  agent: string,
  code: FindingCode,
  filter: RunFilter,
  { policy, probabilityOf }: Served,
): Promise<(id: string, run: RunSummary) => boolean> {
  const failures = new Set<number | null | undefined>();
  for await (const { summary } of code === 'no_progress'
    ? walkSummaries(database, agent, filter, { order: 'id' })
    : [])
    if ('failure' in summary && summary.failure) failures.add(summary.failure[0]);
  return (id, run) => {
    const probability = code === 'no_evidence' ? probabilityOf(id, run) : null;
    const followed = firstAnswerOf(policy, run, probability).gate.score;
    const codes = [...decidingFindings(policy, run, followed), ...(run.informing ?? [])];
    return codes.includes(code) || failures.has(run.failure?.[1]);
  };
}

type Served = { policy: Policy; probabilityOf: ProbabilityOf };
type ServedTo = (version: string | undefined) => Promise<Served>;

const MOST_RELEASES_KEPT = 20;

function policiesByRelease(database: Database, agent: string): ServedTo {
  const served = new LRUCache<string, Served>({
    max: MOST_RELEASES_KEPT,
    async fetchMethod(version) {
      const policy = await readCurrentPolicy(database.queries, agent, version || undefined);
      return { policy, probabilityOf: await readProbabilities(database, policy) };
    },
  });
  return (version) => served.forceFetch(version ?? '');
}

const FULL_PAGE_CHARACTERS = 16_000_000;

/** It ends the page early once the runs' fields fill it. */
async function withFields({ queries }: Database, agent: string, page: Found[]): Promise<ListedRun[]> {
  const found = page.map(({ run }) => run);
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

/** `key` is the last run's time or score, as the order has it. */
function writeCursor(key: string, id: string): string {
  return Buffer.from(`${key}\n${id}`).toString('base64url');
}

function readCursor(cursor: string, order: RunsQuery['order']): { key: string; id: string } {
  const [text = '', id = ''] = Buffer.from(cursor, 'base64url').toString().split('\n');
  const key = order === 'score' ? (Number.isFinite(Number(text)) ? text : null) : readTime(text);
  if (key !== null && name.safeParse(id).success) return { key, id };
  throw new Problem(400, 'cursor: pass the "nextCursor" of the last page, unchanged');
}

// After a change here, `npm run migration` writes the SQL. A released migration is never edited.

import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  customType,
  date,
  index,
  integer,
  json,
  pgSchema,
  primaryKey,
  smallint,
  text,
} from 'drizzle-orm/pg-core';
import type { KeyScope } from '../contract/key.js';
import type { Policy } from '../contract/policy.js';
import { DEFAULT_ENVIRONMENT } from '../contract/rules/environment.js';
import type { Judgement, Label, RunEvent, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import type { Trace } from '../contract/trace.js';
import type { AlertCode, AlertNotice } from '../contract/vocabulary.js';
import type { OutOfFold } from '../fitting/fit.js';
import type { RunSummary } from '../report/summary/summary.js';

/** Compared byte by byte: quicker than a locale, and the same order on every server. */
const name = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

const time = customType<{ data: string; driverData: string }>({
  dataType: () => 'timestamp with time zone',
  fromDriver: (value) => new Date(value).toISOString(),
});

// Not exported: migrate.ts creates the schema, since it keeps its own record there.
const calibrant = pgSchema('calibrant');

/** Ingest never writes here: an agent has a row once it has settings or has been fitted. */
export const agents = calibrant.table('agents', {
  name: name().primaryKey(),
  /** Only what differs from the defaults. */
  settings: json().$type<Partial<Settings>>().notNull().default({}),
  leaseHolder: text('lease_holder'),
  leaseUntil: time('lease_until'),
});

export const runs = calibrant.table(
  'runs',
  {
    agent: name().notNull(),
    id: name().notNull(),
    /** Null while only labels have arrived. */
    fields: json().$type<RunFields & { at: string }>(),
    /** The spans that it is read from, if it has any. */
    trace: json().$type<Trace>(),
    /** Their length, which Postgres could only tell by reading them. Null where an earlier release wrote them. */
    fieldBytes: integer('field_bytes'),
    // Copies of fields, for filters and indexes.
    at: time().notNull(),
    task: name(),
    attempt: bigint({ mode: 'number' }),
    version: name(),
    environment: name().notNull(),
    control: boolean().notNull(),
    policy: bigint({ mode: 'number' }),
    eventCount: integer('event_count').notNull(),
    eventBytes: integer('event_bytes').notNull(),
    /** The highest event id that is a whole number, or -1. An event above it cannot be a resend. */
    topEventId: bigint('top_event_id', { mode: 'number' }).notNull(),
    /** The independent verdict on the run, from its labels. */
    correct: boolean(),
    /** Its `Provenance`. Null until it has a label. */
    trusted: boolean(),
    judged: boolean(),
    /** When the run arrived, or last got a verdict, a more trusted one or a judge's, which tells when the next fit is due. */
    labelledAt: time('labelled_at').notNull(),
    /** Goes up at every change, so that whatever was derived from the run can tell that it is stale. */
    generation: bigint('revision', { mode: 'number' }).notNull(),
    /** Null after a change. `summaryStamp` names the scorer and the settings that made it. */
    summary: json().$type<RunSummary | { unscored: true }>(),
    summaryStamp: text('summary_stamp'),
    /** Names the judge and the generation, as they were when it was last looked at for judging. */
    judgeStamp: text('judge_stamp'),
  },
  (run) => [
    primaryKey({ columns: [run.agent, run.id] }),
    index('runs_by_time').on(run.agent, run.at, run.id),
    index('runs_by_task').on(run.agent, run.task).where(sql`task is not null`),
    index('runs_unsummarised').on(run.agent, run.id).where(sql`summary_stamp is null`),
    index('runs_waiting').on(run.agent, run.id).where(sql`fields is null`),
  ],
);

// Events and labels have no foreign key, which would cost a lookup a row. They are only ever
// written or erased under the lock of their run's row.

/** The events that one commit added to one run. A row for each event costs Postgres twice as much. */
export const eventChunks = calibrant.table(
  'event_chunks',
  {
    agent: name().notNull(),
    run: name().notNull(),
    /** The run's generation after that commit. */
    generation: bigint('revision', { mode: 'number' }).notNull(),
    ids: text().array().notNull(),
    events: json().$type<RunEvent[]>().notNull(),
  },
  (chunk) => [primaryKey({ columns: [chunk.agent, chunk.run, chunk.generation] })],
);

export const labels = calibrant.table(
  'labels',
  {
    agent: name().notNull(),
    run: name().notNull(),
    /** Order of arrival within the run. */
    ordinal: integer().notNull(),
    body: json().$type<Label>().notNull(),
  },
  (label) => [primaryKey({ columns: [label.agent, label.run, label.ordinal] })],
);

/** Apart from `runs`, each update of which would enter all its grams in the index again. */
export const searchIndex = calibrant.table(
  'search_index',
  { agent: name().notNull(), run: name().notNull(), grams: smallint().array().notNull() },
  (entry) => [
    primaryKey({ columns: [entry.agent, entry.run] }),
    index('runs_by_gram').using('gin', entry.grams),
  ],
);

export const policies = calibrant.table(
  'policies',
  {
    agent: name().notNull(),
    number: integer().notNull(),
    version: name(),
    environments: json().$type<string[]>().notNull().default([DEFAULT_ENVIRONMENT]),
    fittedAt: time('fitted_at').notNull(),
    /** When its release's newest run began, which orders releases whatever the order of their fits. */
    newestRunAt: time('newest_run_at'),
    body: json().$type<Policy>().notNull(),
    outOfFold: json('out_of_fold').$type<OutOfFold>().notNull(),
  },
  (policy) => [primaryKey({ columns: [policy.agent, policy.number] })],
);

export const keys = calibrant.table('keys', {
  id: name().primaryKey(),
  hash: text().notNull(),
  name: text(),
  scopes: json().$type<readonly KeyScope[]>().notNull(),
  agent: name(),
  createdAt: time('created_at').notNull(),
  revokedAt: time('revoked_at'),
});

/** The alerts that stand. */
export const alerts = calibrant.table(
  'alerts',
  { agent: name().notNull(), code: text().$type<AlertCode>().notNull() },
  (alert) => [primaryKey({ columns: [alert.agent, alert.code] })],
);

/** What the webhook has yet to take. */
export const alertNotices = calibrant.table('alert_notices', {
  id: name().primaryKey(),
  agent: name().notNull(),
  body: json().$type<AlertNotice>().notNull(),
  madeAt: time('made_at').notNull().default(sql`now()`),
  dueAt: time('due_at').notNull().default(sql`now()`),
});

/** The states that the judge is being asked about, or lately was. `state` is a hash of the prompt. */
export const judgements = calibrant.table(
  'judgements',
  {
    agent: name().notNull(),
    state: name().notNull(),
    run: name().notNull(),
    body: json().$type<Judgement>(),
    tries: integer().notNull().default(0),
    claimedUntil: time('claimed_until').notNull(),
  },
  (judgement) => [primaryKey({ columns: [judgement.agent, judgement.state] })],
);

/** By the day in UTC. */
export const judgeCalls = calibrant.table('judge_calls', {
  day: date().primaryKey(),
  calls: integer().notNull(),
});

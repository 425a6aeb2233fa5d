import { z } from 'zod';
import { eventSchema, type RunEvent } from './event.js';
import {
  cost,
  expected,
  flag,
  json,
  name,
  oneOf,
  share,
  signals,
  text,
  textList,
  time,
  verdict,
  wholeNumber,
} from './fields.js';
import { judgementSchema } from './judgement.js';
import { type Label, labelSchema } from './label.js';
import { LIMITS } from './limits.js';
import { ROLES } from './turns.js';
import { EVENT_KINDS, KNOWN, OUTCOMES, SCORE_NAMES } from './vocabulary.js';

// What an agent asked and was told, recorded at that moment, so that no fit has to guess it later.

/** A score as a recovery gate read it. */
export const readingSchema = z.object(
  { score: oneOf(SCORE_NAMES), value: share.nullable(), threshold: z.number(expected('a number')) },
  expected('the "gate" of an assessment'),
);

export const recordedDecisionSchema = z.object(
  {
    question: oneOf(['next', 'answer']),
    after: wholeNumber(0).describe("How many of the run's events came before it."),
    action: oneOf(['accept', 'recover', 'escalate', 'stop']),
    decidedBy: name.optional().describe('The finding or score behind an answer.'),
    gate: readingSchema.optional(),
    confidence: share.optional().describe('What the agent gave when it asked.'),
    known: z
      .array(oneOf([...KNOWN, 'judgement']))
      .optional()
      .describe("Which of the run's other fields it had given by then."),
  },
  expected('a decision, such as {"question": "answer", "after": 3, "action": "recover"}'),
);

export type Reading = z.output<typeof readingSchema>;
export type RecordedDecision = z.output<typeof recordedDecisionSchema>;

export const TOO_MANY_EVENTS = `a run holds at most ${LIMITS.runEvents.toLocaleString('en')} events: start another run`;

const turnSchema = z.object(
  {
    role: oneOf(ROLES),
    text,
    after: wholeNumber(0).default(0).describe("How many of the run's events came before it."),
  },
  expected('a turn, such as {"role": "user", "text": "Hi", "after": 0}'),
);

const proposalSchema = z.object(
  { tool: text, args: json.optional(), kind: oneOf(EVENT_KINDS).optional() },
  expected('a call, such as {"tool": "refund", "args": {"order": 1}}'),
);

/** What describes a run, apart from its identity, events and labels. */
export const runFieldsSchema = z
  .object(
    {
      task: name.describe("Shared by attempts at one task. Default: the run's id."),
      attempt: wholeNumber(1),
      goal: text.describe('The request in words.'),
      intent: text.describe(
        '`locate`, `explain`, `change` or any other word. Default: inferred from `goal`.',
      ),
      scope: textList.describe('Items that the run must deliver.'),
      requires: z
        .array(oneOf(EVENT_KINDS), expected('a list of event kinds, such as ["test"]'))
        .describe('Event kinds that must pass after the last edit.'),
      confidence: share.describe("The agent's own final confidence."),
      result: json.describe('What the agent answered, as text or JSON.'),
      turns: z
        .array(turnSchema, expected('a list of turns'))
        .describe('The conversation. A later post adds the turns that are new.'),
      signals,
      judgement: judgementSchema.describe('Of the finished run. It also counts as a label from `judge`.'),
      cost: cost.describe('What the run cost apart from its events, in their unit.'),
      previousFailure: text.describe('The `failure` that the previous attempt ended on. Default: looked up.'),
      outcome: oneOf(OUTCOMES).describe("The agent's own word. Never a label."),
      policy: wholeNumber(0).describe('The policy whose gates the run obeyed.'),
      control: flag.describe('The run ignored every score gate and `maxAttempts`.'),
      gated: flag.describe('The agent will obey, so the service fills in `policy` and `control`.'),
      decisions: z
        .array(recordedDecisionSchema, expected('a list of decisions'))
        .max(LIMITS.runDecisions, `a run holds at most ${LIMITS.runDecisions} decisions`)
        .describe('Each time that it asked to answer, and a `next` that ended it. The clients record them.'),
      version: name.describe("The agent's release or model."),
      environment: name.describe('Default: `production`.'),
      at: time.describe('When it began. Default: when it was received.'),
      undated: flag.describe('It came from a file that gave no time, so trends and alerts leave it out.'),
      metadata: json,
    },
    expected('a run object, such as {"agent": "finder"}'),
  )
  .partial();

export const runSchema = runFieldsSchema.extend({
  agent: name,
  id: name.optional().describe('Default: one that the service makes and returns.'),
  events: z
    .array(eventSchema, expected('a list of events'))
    .max(LIMITS.runEvents, TOO_MANY_EVENTS)
    .optional()
    .describe('In order. `seq` defaults to the position, from 1.'),
  messages: z
    .array(z.unknown())
    .optional()
    .describe(
      'A chat transcript, which fills `events`, `turns`, `goal` and `result` and is not stored itself.',
    ),
  proposed: proposalSchema
    .optional()
    .describe('For `/v1/assess`: a call that is not yet made, which any `judgement` is of. Never stored.'),
  labels: z.array(labelSchema, expected('a list of labels')).optional(),
  correct: verdict.optional().describe('Shorthand for one label with the default source.'),
  labelsOnly: flag.optional().describe('In an export: these labels are still waiting for their run.'),
});

export type PostedRun = z.output<typeof runSchema>;
export type RunFields = z.output<typeof runFieldsSchema>;
export type Proposal = z.output<typeof proposalSchema>;

/** A whole run, with its events in order. */
export type Run = RunFields & { agent: string; id: string; events: RunEvent[]; proposed?: Proposal };

/** A run with its history of labels, in order of arrival. */
export type StoredRun = Run & { at: string; labels: Label[] };

/** A run with an independent verdict: what a fit learns from. */
export type LabelledRun = Run & { at: string; correct: boolean; labels?: Label[] };

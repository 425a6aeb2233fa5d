// A run as it is posted: its judgement, events, labels and decisions, and then its own fields.
import { z } from 'zod';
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
import { LIMITS } from './limits.js';
import { saysSomething } from './rules/events.js';
import { excerpt } from './text.js';
import { ROLES } from './turns.js';
import { EVENT_KINDS, EVENT_STATUSES, KNOWN, LABEL_SOURCES, OUTCOMES, SCORE_NAMES } from './vocabulary.js';

const REASON_CHARACTERS = 400;

/** One short line, since a judge's reason goes into pages, terminals and the agent's next prompt. */
export function shortReason(reason: string): string {
  return excerpt(reason.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim(), REASON_CHARACTERS);
}

/** A model judge's opinion of one state of a run. The service fills in the last four fields. */
export const judgementSchema = z.object(
  {
    score: share.describe('The chance that it is correct.'),
    reason: text.overwrite(shortReason).optional(),
    model: name
      .optional()
      .describe("Another model or guidance is another judge, which the old one's scores say nothing of."),
    guidance: name.optional().describe('A hash of the `judgeGuidance` that it was given.'),
    state: name.optional().describe('A hash of what it was shown.'),
    lowestAction: share
      .optional()
      .describe("Its lowest score for any of the run's actions, as that was proposed."),
    lowestAnswer: share.optional().describe("Its lowest score for a conversation's earlier answers."),
  },
  expected('a judgement, such as {"score": 0.2, "reason": "It refunded another order."}'),
);

export type Judgement = z.output<typeof judgementSchema>;

/** One tool call, as it stands inside a run. */
export const eventSchema = z
  .object(
    {
      seq: wholeNumber(0).describe('Order in the run.'),
      id: name.describe('Identity in the run. Default: `seq`.'),
      tool: text.describe("The agent's own name for the tool."),
      kind: oneOf(EVENT_KINDS).describe(
        "Default: from the agent's settings, else from the tool's name; for a shell, from its command.",
      ),
      status: oneOf(EVENT_STATUSES).describe('Default: read from `output`; `empty` when `matches` is 0.'),
      args: json.describe('What was asked, as text or JSON.'),
      output: json.describe('An excerpt of what came back, as text or JSON.'),
      failureKey: text.describe('Says which failures are the same one, where their wording varies.'),
      target: text.describe('The file, page or entity acted on.'),
      hits: textList.describe('The files, pages or entities returned.'),
      matches: wholeNumber(0).describe('How many it found.'),
      confidence: share.describe("The agent's confidence in this call."),
      relevance: share.describe("The call's relevance to the goal. Overrides the inference."),
      runConfidence: share.describe("The agent's confidence in the whole run after this call."),
      recovery: flag.describe('The call was made because a gate asked for recovery.'),
      approved: flag.describe(
        'What a person said when asked first. A repeat that they allowed is no duplicate.',
      ),
      baseline: flag.describe('A check run before the agent changed anything.'),
      covers: textList.describe('Scope items that this call delivers.'),
      stage: text.describe('The part of the run that it belongs to.'),
      cost: cost.describe('Default: 1.'),
      signals,
      draft: json.describe(
        'The answer that the agent would give after this call. It may also stand alone, with no `tool`.',
      ),
      judgement: judgementSchema.describe('Of the run with this `draft`.'),
      at: time,
      metadata: json,
    },
    expected('an event object, such as {"tool": "grep"}'),
  )
  .partial()
  .refine(saysSomething, {
    path: ['tool'],
    error: 'an event needs "tool" or "confidence"',
  });

/** An event posted on its own. */
export const loneEventSchema = eventSchema.safeExtend({ agent: name, run: name });

export type PostedEvent = z.output<typeof eventSchema>;

/** An event that has its identity. */
export type RunEvent = PostedEvent & { id: string };

/** Someone's verdict on a run or on one of its events, as it stands inside a run. */
export const labelSchema = z.object(
  {
    correct: verdict.describe('Null means "could not tell".'),
    event: name.optional().describe("An event's id. Without it, the label is on the run."),
    // Not `default`, which generators of clients take for a required field.
    source: oneOf(LABEL_SOURCES)
      .optional()
      .transform((source) => source ?? 'external')
      .describe('Listed most trusted first. Default: `external`.'),
    note: text.optional(),
    by: name.optional().describe('Who gave it. On `/v1/labels`, the default is the name of the key.'),
    at: time.optional(),
  },
  expected('a label object, such as {"correct": true}'),
);

/** A label posted on its own. */
export const loneLabelSchema = labelSchema.extend({ agent: name, run: name });

export type PostedLabel = z.output<typeof labelSchema>;

/** A stored label. Its time defaults to its arrival. */
export type Label = PostedLabel & { at: string };

/** The label that a finished run's judgement counts as. */
export function labelOf({ score, model, reason }: Judgement): PostedLabel {
  return {
    correct: score >= 0.5,
    source: 'judge',
    ...(model && { by: model }),
    ...(reason && { note: reason }),
  };
}

// What an agent asked and was told, recorded at that moment, so that no fit has to guess it later.

/** A score as a recovery gate read it. */
export const readingSchema = z.object(
  { score: oneOf(SCORE_NAMES), value: share.nullable(), threshold: z.number(expected('a number')) },
  expected('the "gate" of an assessment'),
);

const recordedDecisionSchema = z.object(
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

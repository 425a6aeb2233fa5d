// Runs as the service hands them back.

import { z } from 'zod';
import { assessmentSchema } from './assessment.js';
import { mark } from './fields.js';
import type { Policy } from './policy.js';
import { eventSchema, labelSchema, runFieldsSchema } from './run.js';
import type { Thresholds } from './thresholds.js';
import { LABEL_SOURCES } from './vocabulary.js';

const listedRunSchema = runFieldsSchema.omit({ metadata: true, turns: true }).extend({
  id: z.string(),
  at: z.string(),
  intent: z.string().describe('As posted, or else as inferred.'),
  calls: z.number(),
  correct: z.boolean().nullable().describe("The verdict, unless it is only the agent's own."),
  undecided: mark.describe('A person looked at it, and could not tell.'),
  byJudge: mark.describe("The verdict is a model judge's, and was not audited."),
  scores: assessmentSchema.shape.scores.describe('`probability` is from a model that did not see the run.'),
});

export const runPageSchema = z.object({
  runs: z.array(listedRunSchema),
  nextCursor: z.string().nullable(),
  total: z
    .object({
      runs: z.number(),
      exact: z.boolean().describe('False where counting stopped, and there are more.'),
    })
    .optional()
    .describe('How many match, with `?count=true`.'),
});

export const runDetailSchema = runFieldsSchema.extend({
  agent: z.string(),
  id: z.string(),
  at: z.string(),
  events: z.array(eventSchema.safeExtend({ id: z.string() })),
  labels: z.array(labelSchema.extend({ at: z.string() })).describe('The whole history, in order of arrival.'),
  correct: z.boolean().nullable().describe('The verdict that counts.'),
  labelledBy: z.enum(LABEL_SOURCES).nullable().describe("That verdict's source."),
  assessment: assessmentSchema,
  reasons: z
    .array(
      z.object({
        text: z.string(),
        effect: z.number().describe('In log-odds: negative where it lowered it.'),
      }),
    )
    .describe('What moved its `probability` most, strongest first.'),
});

export type ListedRun = z.output<typeof listedRunSchema>;
export type RunPage = z.output<typeof runPageSchema>;
export type RunDetail = z.output<typeof runDetailSchema>;

export type Attempt = { id: string; attempt: number | null; correct: boolean | null };

/** All that a run's page shows. `heldOut`: for a run that the model learned from, its probability by one that did not. */
export type ShownRun = {
  run: RunDetail;
  policy: Policy;
  intent: string;
  attempts: Attempt[];
  heldOut: number | null;
};

// The runs that a person is asked to label.

/** `waiting` holds the runs that have no verdict, and `audit` those whose only verdict is a judge's. */
export const QUEUES = ['waiting', 'audit'] as const;
export type Queue = (typeof QUEUES)[number];

/** In characters. It must fit a URL, which carries it through a sign-in or an undo. */
export const LONGEST_NOTE = 500;

/** A queue is counted only this far, since it is counted again after every verdict. */
export const MOST_COUNTED = 1_000;

export type QueueSizes = Record<Queue, number> & {
  /** The runs that a judge labelled, and a more trusted source too. */
  audited: number;
  /** On the recommended score. They say what the next labels bring. */
  thresholds: Thresholds;
};

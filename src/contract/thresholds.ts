import { z } from 'zod';
import { figure, mark, scoreName } from './fields.js';
import { LABEL_SOURCES, SCORE_NAMES } from './vocabulary.js';

/** Where a threshold comes from, and what it promises. */
export const guaranteeSchema = z.object({
  status: z.enum(['default', 'certified', 'estimated', 'inherited', 'withdrawn']),
  bounds: z
    .enum(['maxNeedlessRecovery', 'maxAcceptedError', 'maxFalseStop'])
    .optional()
    .describe('The setting that says which rate `maxRate` bounds.'),
  maxRate: z.number().optional(),
  guaranteeLevel: z.number().optional().describe('The chance that the bound holds.'),
  runs: z.number().optional().describe('How many runs certified it, or chose it by cost.'),
  basis: z
    .enum(LABEL_SOURCES)
    .optional()
    .describe('The least trusted label source that it takes at its word.'),
  caught: figure.optional().describe('The share of wrong runs that it fires on.'),
  disturbed: z.number().optional().describe('The share of correct runs that it fired on in its fit.'),
  costSaved: z
    .number()
    .optional()
    .describe('For a stop gate: the cost after the stop on wrong runs, as a share of all cost.'),
  fires: z.number().optional().describe('The share of all runs that it fired on in its fit.'),
  censored: z
    .number()
    .optional()
    .describe('How many of its runs hid their verdict from it, and were taken at their worst.'),
  awaitsControls: mark.describe('More control runs would make it better.'),
  needed: z.number().optional().describe('How many more eligible correct runs it takes.'),
  reason: z.string().optional().describe('Why it is not certified.'),
  fromVersion: z.string().nullable().optional().describe('The release that it was certified on.'),
  fromEnvironment: z.string().optional().describe("The environment of those runs, if it is not the agent's."),
});

export const attemptsAdviceSchema = z.object({
  status: z.enum(['default', 'estimated']),
  runs: z.number().optional().describe('How many retries the estimate rests on.'),
  reason: z.string(),
});

export const expectedCostSchema = z
  .object({ gated: z.number(), ungated: z.number() })
  .describe('What a run costs with and without the gates, on runs that did not choose the thresholds.');

const needSchema = z.object({
  tasks: z.number().describe('How many more tasks must have a labelled run that counts.'),
  newTasks: z.number().describe('How many of those the agent has yet to meet.'),
  labels: z.number().describe('About how many labels, picked at random, that takes.'),
});

export const outlookSchema = z
  .object({
    certificate: needSchema.describe("What the release's first certified recovery gate still takes."),
    audit: needSchema.describe("The same, since a judge's labels certify nothing."),
    caughtWithMoreLabels: figure.describe('What a certified gate should catch after 100 more labels.'),
    caughtOnAverage: figure.describe('What it would catch now at a `guaranteeLevel` of 0.5.'),
    byCost: z.boolean().describe('`wrongAnswerCost` is set.'),
  })
  .describe('What further labels would bring to the recommended recovery gate.');

export const thresholdsSchema = z.object({
  agent: z.string(),
  policy: z.number(),
  score: scoreName.describe('The score that `recovery` and `stop` apply to.'),
  recommended: scoreName.describe('The score whose recovery gate serves best, which `answer` follows.'),
  intent: z.string().nullable().describe('The intent whose own gates these are. Null for the pooled gates.'),
  recovery: z.number().describe('Gather more before answering when the score is strictly below this.'),
  handOver: z.number().describe('Hand the task over when the score is strictly below this. 0 is never.'),
  stop: z.number().describe('Give up when the score is strictly below this after any step.'),
  maxAttempts: z.number().describe('Counts the first attempt.'),
  controlShare: z.number().describe('Share of tasks that should be control runs.'),
  expectedCost: expectedCostSchema.nullable(),
  costUnit: z.string().describe('The setting, which says what costs are in.'),
  outlook: outlookSchema.nullable(),
  gates: z.object({
    recovery: guaranteeSchema,
    stop: guaranteeSchema,
    attempts: attemptsAdviceSchema,
  }),
  next: guaranteeSchema
    .extend({
      score: z.enum([...SCORE_NAMES, 'next']).describe('`next` is the stop rule, whose score is its own.'),
      threshold: z.number(),
    })
    .describe("The stop gate that an assessment's `next` follows, whichever score was asked for."),
});

export type Guarantee = z.output<typeof guaranteeSchema>;
export type Outlook = z.output<typeof outlookSchema>;
export type Thresholds = z.output<typeof thresholdsSchema>;

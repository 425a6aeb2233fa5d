import { z } from 'zod';
import { figure, mark } from './fields.js';
import { judgementSchema, readingSchema } from './run.js';
import { EVENT_STATUSES, FINDING_CODES, SCORE_NAMES } from './vocabulary.js';

export const scoresSchema = z.object({
  reported: figure.describe("The agent's own number."),
  evidence: z.number().describe('From convergence and relevance. Needs no labels.'),
  probability: figure.describe('The calibrated chance that the run is correct if it answers now.'),
  judge: figure.describe("A model judge's score, if the run has a `judgement`."),
});

const callSchema = z.object({
  id: z.string(),
  status: z.enum(EVENT_STATUSES).describe('As scoring settled it, from the posted status and the output.'),
  score: z.number(),
  reason: z.string(),
});

const findingSchema = z.object({
  code: z.enum(FINDING_CODES),
  message: z
    .string()
    .describe('What is wrong and what to do, fit for the next prompt. The wording may change.'),
  data: z.record(z.string(), z.unknown()),
});

const stepSchema = z.object({
  scores: scoresSchema,
  next: z.enum(['continue', 'stop', 'escalate']).describe('Is another step worth taking?'),
  answer: z.enum(['accept', 'recover', 'escalate']).describe('May the agent answer now?'),
});

const decisionSchema = stepSchema.extend({
  decidedBy: z
    .enum([...SCORE_NAMES, ...FINDING_CODES, 'question'])
    .describe('The finding or score behind `answer`. A `question` to the user is no answer, and passes.'),
  gate: readingSchema.describe('The recovery gate that was read, whether or not it decided.'),
  judgement: judgementSchema.optional(),
  failure: z.string().nullable().describe('The key of the failed check that the run ends on.'),
  findings: z.array(findingSchema),
  feedback: z
    .string()
    .nullable()
    .describe("For the agent's next prompt: what is wrong, and what is already done. Null on `accept`."),
});

export const assessmentSchema = z.object({
  agent: z.string(),
  run: z.string(),
  policy: z.number(),
  control: z.boolean().describe('A control run, which no score gate holds back.'),
  ...decisionSchema.shape,
  proposed: z
    .enum(['allow', 'ask'])
    .optional()
    .describe('Must a person be asked before the `proposed` call?'),
  withheld: mark.describe('The caller has no key, so it quotes nothing of a stored run.'),
  calls: z.array(callSchema),
  steps: z.array(stepSchema).optional().describe('After each event, with `?steps=true`.'),
});

/** Null for a run that is too large to score. */
export const scoredRunSchema = z.object({
  id: z.string(),
  scores: scoresSchema.nullable(),
  answer: stepSchema.shape.answer.nullable(),
  findings: z.array(findingSchema),
});

export type Scores = z.output<typeof scoresSchema>;
export type Call = z.output<typeof callSchema>;
export type Finding = z.output<typeof findingSchema>;
export type Step = z.output<typeof stepSchema>;
export type Decision = z.output<typeof decisionSchema>;
export type Assessment = z.output<typeof assessmentSchema>;

const rejectionSchema = z.object({
  index: z.number().describe("The item's position in the request, from 0."),
  field: z.string().nullable().describe('Null when the item as a whole cannot be read.'),
  message: z.string(),
  line: z.number().optional().describe('Where it starts, in NDJSON or CSV.'),
});

/** The answer to a post. Counts are of the top-level items. */
export const receiptSchema = z.object({
  accepted: z.number(),
  duplicates: z.number().describe('Items that were already stored, unchanged.'),
  rejected: z.array(rejectionSchema),
  warnings: z.array(z.string()),
  ids: z
    .array(z.string().nullable())
    .optional()
    .describe("From `/v1/runs`: each item's run id, null if rejected."),
  id: z.string().optional().describe("From `/v1/runs`, when one run was posted: that run's id."),
  assessments: z
    .array(assessmentSchema)
    .optional()
    .describe('With `?assess=true`: one for each run touched.'),
});

export type Rejection = z.output<typeof rejectionSchema>;
export type Receipt = z.output<typeof receiptSchema>;

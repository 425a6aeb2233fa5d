import { z } from 'zod';
import { mark, scoreName } from './fields.js';
import { settingsSchema } from './settings.js';
import { attemptsAdviceSchema, expectedCostSchema, guaranteeSchema, outlookSchema } from './thresholds.js';
import { NEEDS, perScore } from './vocabulary.js';

const proportionSchema = z.object({ count: z.number(), n: z.number() });

const gateSchema = guaranteeSchema.extend({
  threshold: z
    .number()
    .optional()
    .describe(
      'The number that was fitted. A gate that is not in force serves it only if it is safer than the default.',
    ),
  handOver: z.number().optional(),
  expectedCost: expectedCostSchema.optional(),
  byIntent: z
    .record(z.string(), proportionSchema)
    .optional()
    .describe('The rate that it bounds, for each intent by a hash of its name.'),
  certifiedOn: z
    .object({ from: z.string() })
    .optional()
    .describe('When the oldest run that it rests on began.'),
});

const gatesByScoreSchema = z.object(perScore(() => gateSchema));

const scoreGatesSchema = z.object({
  recovery: gatesByScoreSchema,
  stop: gatesByScoreSchema,
  next: gateSchema.describe("The model's cost-aware stop rule, which `next` follows once it is certified."),
});

const recommended = scoreName.optional().describe('The score whose recovery gate `answer` follows.');

const gateSetSchema = z.object({ gates: scoreGatesSchema, recommended });

const attemptsGateSchema = attemptsAdviceSchema.extend({ maxAttempts: z.number().optional() });

const defaultSchema = z.object({
  threshold: z.number(),
  asOf: z.string().describe('When the newest run that it rests on began.'),
});

/** What one fit hands to the next, to tell which runs a gate may rest on. */
const lineageSchema = z.object({
  driftedAt: z.string().nullable().describe('Only runs that began after this may certify a gate.'),
  intentsDriftedAt: z
    .record(z.string(), z.string())
    .optional()
    .describe('The same for the gates of single intents, by a hash of their names.'),
  watchedFrom: z.string().nullable().describe('Runs that began after this are watched for drift.'),
});

/** What decides for one kind of state: its model, and the gates that were fitted on that. */
const stateSchema = gateSetSchema.extend({
  needs: z
    .array(z.union([z.enum(NEEDS), z.templateLiteral(['judge:', z.string()])]))
    .optional()
    .describe('What a run must have given, to be scored by this model.'),
  model: z
    .looseObject({ format: z.number() })
    .nullable()
    .describe('Opaque. A reader that does not know its format decides on `evidence`.'),
  defaults: z
    .partialRecord(scoreName, defaultSchema)
    .optional()
    .describe("The default recovery thresholds from the agent's own runs, in place of `defaultRecovery`."),
  intents: z
    .record(z.string(), gateSetSchema)
    .optional()
    .describe('The gates of each intent that has its own, by a hash of its name.'),
});

export const policySchema = z.object({
  agent: z.string(),
  policy: z.number().describe('Numbered from 1. Policy 0 is the defaults.'),
  version: z.string().nullable().describe('The release whose runs it was fitted on.'),
  environments: z.array(z.string()).describe('The environment of those runs, in each of its spellings.'),
  fittedAt: z.string().nullable(),
  labelled: z.number().describe('How many labelled runs the fit read.'),
  ungated: z.number().optional().describe('How many of those were control runs, or obeyed no policy.'),
  scorer: z.number().describe('The revision of the scorer that it rests on.'),
  settings: settingsSchema,
  controlShare: z.number().describe('The setting, or more while a gate lacks runs.'),
  ...stateSchema.shape,
  gates: scoreGatesSchema.extend({ attempts: attemptsGateSchema }),
  otherStates: z
    .array(stateSchema)
    .optional()
    .describe('The same for runs that give more or less than usual when they ask, most informed first.'),
  proposals: gateSchema
    .extend({ judge: z.string() })
    .optional()
    .describe("The gate on one judge's score for a call that is proposed."),
  turns: z
    .enum(['one', 'many'])
    .optional()
    .describe("Whether nobody replies to the agent's questions, or its users often speak again."),
  judgeRefuted: mark.describe("The audit shows that the judge's labels mislead."),
  outlook: outlookSchema.optional(),
  lineage: lineageSchema,
});

export type Gate = z.output<typeof gateSchema>;
export type AttemptsGate = z.output<typeof attemptsGateSchema>;
export type Lineage = z.output<typeof lineageSchema>;
export type Policy = z.output<typeof policySchema>;
export type StatePolicy = z.output<typeof stateSchema>;

/** The gates that compare a score with a threshold. */
export type ScoreGates = z.output<typeof scoreGatesSchema>;
export type GateSet = z.output<typeof gateSetSchema>;

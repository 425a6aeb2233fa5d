import { z } from 'zod';
import { settingsSchema } from './settings.js';
import { attemptsAdviceSchema, guaranteeSchema } from './thresholds.js';

const gateSchema = guaranteeSchema.extend({
  threshold: z.number().optional().describe('The number that was certified. A default gate has none.'),
});

const gatesByScoreSchema = z.object({ reported: gateSchema, evidence: gateSchema, probability: gateSchema });

const attemptsGateSchema = attemptsAdviceSchema.extend({ maxAttempts: z.number().optional() });

/** What one fit hands to the next. */
const lineageSchema = z.object({
  gatedFrom: z.number().nullable().describe('The first policy that served more than the defaults.'),
  driftedAt: z.string().nullable().describe('Only runs that began after this may certify a gate.'),
  watchedFrom: z.string().nullable().describe('Runs that began after this are watched for drift.'),
});

export const policySchema = z.object({
  agent: z.string(),
  policy: z.number().describe('Numbered from 1. Policy 0 is the defaults.'),
  version: z.string().nullable().describe('The release whose runs it was fitted on.'),
  fittedAt: z.string().nullable(),
  labelled: z.number().describe('How many labelled runs the fit read.'),
  scorer: z.number().describe('The revision of the scorer that it rests on.'),
  settings: settingsSchema,
  controlShare: z.number().describe('The setting, or more while a gate lacks runs.'),
  model: z
    .looseObject({ format: z.number() })
    .nullable()
    .describe('Opaque. A reader that does not know its format decides on `evidence`.'),
  gates: z.object({
    recovery: gatesByScoreSchema,
    stop: gatesByScoreSchema,
    next: gateSchema.describe("The model's cost-aware stop rule, which `next` follows once it is certified."),
    attempts: attemptsGateSchema,
  }),
  lineage: lineageSchema,
});

export type Gate = z.output<typeof gateSchema>;
export type AttemptsGate = z.output<typeof attemptsGateSchema>;
export type Lineage = z.output<typeof lineageSchema>;
export type Policy = z.output<typeof policySchema>;
export type Gates = Policy['gates'];

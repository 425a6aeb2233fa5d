// The figures that reports and comparisons are made of.

import { z } from 'zod';
import { count, figure } from './fields.js';
import { perScore, type ScoreName } from './vocabulary.js';

export const band = { lo: z.number(), hi: z.number() };

export const accuracy = { accuracy: figure, low: figure.describe('Of the 95% interval.'), high: figure };

export function ofEachScore<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodObject<Record<ScoreName, Schema>> {
  return z.object(perScore(() => schema));
}

export const scoreBlockSchema = z.object({
  n: count,
  meanScore: z.number(),
  accuracy: z.number(),
  ece: z.number().describe('The mean gap between score and accuracy, over the bins.'),
  eceFloor: z.number().describe('The ECE that perfectly calibrated scores would show by chance.'),
  mce: z.number().describe('The largest gap in a bin.'),
  brier: z.number(),
  logLoss: z.number(),
  auroc: figure.describe('The chance that a correct run scores above a wrong one.'),
  aurocInterval: z.object({ low: z.number(), high: z.number() }).nullable().describe("DeLong's, at 95%."),
  skill: figure.describe('Brier skill against the base rate.'),
  decomposition: z.object({
    miscalibration: z.number(),
    discrimination: z.number(),
    uncertainty: z.number(),
  }),
  bins: z.array(z.object({ ...band, n: count, meanScore: figure, ...accuracy })),
  curve: z
    .array(z.object({ score: z.number(), accuracy: z.number() }))
    .describe('The corners of the isotonic reliability curve.'),
});

/** The main figures of each score, for a part of the runs. */
export const groupSchema = z.object({
  runs: count,
  labelled: count,
  ...accuracy,
  scores: ofEachScore(
    scoreBlockSchema
      .omit({ mce: true, logLoss: true, skill: true, decomposition: true, bins: true, curve: true })
      .nullable(),
  ),
});

/** One release's runs. */
export const versionFiguresSchema = groupSchema.extend({
  version: z.string().nullable().describe('Null for the runs that name none.'),
  firstRunAt: z.string(),
  lastRunAt: z.string(),
  stopped: count.describe('Runs that a gate cut short. They are not in `labelled`.'),
  meanCost: z.number(),
});

export type ScoreBlock = z.output<typeof scoreBlockSchema>;
export type Group = z.output<typeof groupSchema>;
export type VersionFigures = z.output<typeof versionFiguresSchema>;

export const comparisonSchema = z.object({
  agent: z.string(),
  costUnit: z.string(),
  base: versionFiguresSchema,
  candidate: versionFiguresSchema,
  paired: count.describe('The tasks that have a verdict in both.'),
  method: z
    .enum(['paired', 'unpaired'])
    .describe('Whether the difference is on the paired tasks alone, or on all tasks of each.'),
  difference: figure.describe("The candidate's accuracy less the base's, with each task counted once."),
  low: figure.describe('Of the 95% interval.'),
  high: figure,
  enough: z
    .boolean()
    .describe('Both releases have verdicts enough, which are not just those of an unaudited judge.'),
  unauditedJudge: z
    .boolean()
    .describe('It rests on the word of one, so the candidate is never called `better`.'),
  verdict: z.enum(['better', 'worse', 'unclear']).describe('`unclear` while the interval holds 0.'),
});

export type Comparison = z.output<typeof comparisonSchema>;

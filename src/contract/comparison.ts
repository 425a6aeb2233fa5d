import { z } from 'zod';
import { count, figure, versionFiguresSchema } from './figures.js';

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

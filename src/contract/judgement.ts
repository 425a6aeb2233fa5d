import { z } from 'zod';
import { expected, name, share, text } from './fields.js';

/** A model judge's opinion of one state of a run. The service fills in the last three fields. */
export const judgementSchema = z.object(
  {
    score: share.describe('The chance that it is correct.'),
    reason: text.optional(),
    model: name
      .optional()
      .describe("Another model or guidance is another judge, which the old one's scores say nothing of."),
    guidance: name.optional().describe('A hash of the `judgeGuidance` that it was given.'),
    state: name.optional().describe('A hash of what it was shown.'),
    lowestAction: share
      .optional()
      .describe("Its lowest score for any of the run's actions, as that was proposed."),
  },
  expected('a judgement, such as {"score": 0.2, "reason": "It refunded another order."}'),
);

export type Judgement = z.output<typeof judgementSchema>;

import { z } from 'zod';
import { expected, name, share, text } from './fields.js';
import type { PostedLabel } from './label.js';
import { excerpt } from './text.js';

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

/** The label that a finished run's judgement counts as. */
export function labelOf({ score, model, reason }: Judgement): PostedLabel {
  return {
    correct: score >= 0.5,
    source: 'judge',
    ...(model && { by: model }),
    ...(reason && { note: reason }),
  };
}

// What an agent asked and was told, recorded at that moment, so that no fit has to guess it later.
import { z } from 'zod';
import { expected, name, oneOf, share, wholeNumber } from './fields.js';
import { KNOWN, SCORE_NAMES } from './vocabulary.js';

/** A score as a recovery gate read it. */
export const readingSchema = z.object(
  { score: oneOf(SCORE_NAMES), value: share.nullable(), threshold: z.number(expected('a number')) },
  expected('the "gate" of an assessment'),
);

export const recordedDecisionSchema = z.object(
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

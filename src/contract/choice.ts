import { z } from 'zod';
import { scoresSchema } from './assessment.js';
import { expected, figure, name } from './fields.js';
import { LIMITS } from './limits.js';
import { runSchema } from './run.js';

const HOW_MANY = `a list of 1 to ${LIMITS.attempts} attempts at one task, oldest first`;

/** The request round the attempts, each of which is then read as a posted run is. */
export const choiceEnvelopeSchema = z.object(
  {
    agent: name.optional().describe('Default: the agent of the key, or of the attempts.'),
    attempts: z
      .array(z.unknown(), expected(HOW_MANY))
      .min(1, `must be ${HOW_MANY}`)
      .max(LIMITS.attempts, `must be ${HOW_MANY}`),
  },
  expected('an object such as {"agent": "finder", "attempts": [{"result": "42"}]}'),
);

export const choiceRequestSchema = choiceEnvelopeSchema.extend({
  attempts: z
    .array(runSchema.partial({ agent: true }))
    .min(1)
    .max(LIMITS.attempts)
    .describe('At one task, oldest first.'),
});

export const choiceSchema = z.object({
  agent: z.string(),
  policy: z.number(),
  best: z.number().describe('The position, from 0, of the attempt to answer with.'),
  next: z
    .enum(['accept', 'another', 'escalate'])
    .describe('Is another attempt worth making? Advice, with no guarantee.'),
  attempts: z.array(
    z.object({
      run: z.string(),
      agreement: figure.describe(
        'From 0 to 1: how far the others bear this one out. Null for a lone attempt.',
      ),
      scores: scoresSchema.describe(
        '`probability` is the chance that this attempt is correct, given all of them.',
      ),
    }),
  ),
});

/** What this many attempts at a task come to. */
export const attemptCountSchema = z.object({
  attempts: z.number(),
  tasks: z.number().describe('The labelled tasks that had at least this many attempts.'),
  cost: z.number().describe('The mean cost of making them.'),
  first: z.number().describe('The accuracy of the first attempt.'),
  majority: z.number().describe('The accuracy of the most common answer.'),
  chosen: z
    .number()
    .describe('The accuracy of the attempt that `choose` takes, by models that did not see the task.'),
  bestPossible: z.number().describe('The share of the tasks in which any of them is correct.'),
});

export type Choice = z.output<typeof choiceSchema>;
export type AttemptCount = z.output<typeof attemptCountSchema>;

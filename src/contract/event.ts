import { z } from 'zod';
import {
  cost,
  expected,
  flag,
  json,
  name,
  oneOf,
  share,
  signals,
  text,
  textList,
  time,
  wholeNumber,
} from './fields.js';
import { judgementSchema } from './judgement.js';
import { saysSomething } from './rules/events.js';
import { EVENT_KINDS, EVENT_STATUSES } from './vocabulary.js';

/** One tool call, as it stands inside a run. */
export const eventSchema = z
  .object(
    {
      seq: wholeNumber(0).describe('Order in the run.'),
      id: name.describe('Identity in the run. Default: `seq`.'),
      tool: text.describe("The agent's own name for the tool."),
      kind: oneOf(EVENT_KINDS).describe(
        "Default: from the agent's settings, else from the tool's name; for a shell, from its command.",
      ),
      status: oneOf(EVENT_STATUSES).describe('Default: read from `output`; `empty` when `matches` is 0.'),
      args: json.describe('What was asked, as text or JSON.'),
      output: json.describe('An excerpt of what came back, as text or JSON.'),
      failureKey: text.describe('Says which failures are the same one, where their wording varies.'),
      target: text.describe('The file, page or entity acted on.'),
      hits: textList.describe('The files, pages or entities returned.'),
      matches: wholeNumber(0).describe('How many it found.'),
      confidence: share.describe("The agent's confidence in this call."),
      relevance: share.describe("The call's relevance to the goal. Overrides the inference."),
      runConfidence: share.describe("The agent's confidence in the whole run after this call."),
      recovery: flag.describe('The call was made because a gate asked for recovery.'),
      approved: flag.describe(
        'What a person said when asked first. A repeat that they allowed is no duplicate.',
      ),
      baseline: flag.describe('A check run before the agent changed anything.'),
      covers: textList.describe('Scope items that this call delivers.'),
      stage: text.describe('The part of the run that it belongs to.'),
      cost: cost.describe('Default: 1.'),
      signals,
      draft: json.describe(
        'The answer that the agent would give after this call. It may also stand alone, with no `tool`.',
      ),
      judgement: judgementSchema.describe('Of the run with this `draft`.'),
      at: time,
      metadata: json,
    },
    expected('an event object, such as {"tool": "grep"}'),
  )
  .partial()
  .refine(saysSomething, {
    path: ['tool'],
    error: 'an event needs "tool" or "confidence"',
  });

/** An event posted on its own. */
export const loneEventSchema = eventSchema.safeExtend({ agent: name, run: name });

export type PostedEvent = z.output<typeof eventSchema>;

/** An event that has its identity. */
export type RunEvent = PostedEvent & { id: string };

import { z } from 'zod';
import { expected, name, oneOf, text, time, verdict } from './fields.js';
import { LABEL_SOURCES } from './vocabulary.js';

/** Someone's verdict on a run or on one of its events, as it stands inside a run. */
export const labelSchema = z.object(
  {
    correct: verdict.describe('Null means "could not tell".'),
    event: name.optional().describe("An event's id. Without it, the label is on the run."),
    // Not `default`, which generators of clients take for a required field.
    source: oneOf(LABEL_SOURCES)
      .optional()
      .transform((source) => source ?? 'external')
      .describe('Listed most trusted first. Default: `external`.'),
    note: text.optional(),
    by: name.optional().describe('Who gave it. On `/v1/labels`, the default is the name of the key.'),
    at: time.optional(),
  },
  expected('a label object, such as {"correct": true}'),
);

/** A label posted on its own. */
export const loneLabelSchema = labelSchema.extend({ agent: name, run: name });

export type PostedLabel = z.output<typeof labelSchema>;

/** A stored label. Its time defaults to its arrival. */
export type Label = PostedLabel & { at: string };

import { z } from 'zod';
import { assessmentSchema } from './assessment.js';

const rejectionSchema = z.object({
  index: z.number().describe("The item's position in the request, from 0."),
  field: z.string().nullable().describe('Null when the item as a whole cannot be read.'),
  message: z.string(),
  line: z.number().optional().describe('Where it starts, in NDJSON or CSV.'),
});

/** The answer to a post. Counts are of the top-level items. */
export const receiptSchema = z.object({
  accepted: z.number(),
  duplicates: z.number().describe('Items that were already stored, unchanged.'),
  rejected: z.array(rejectionSchema),
  warnings: z.array(z.string()),
  ids: z
    .array(z.string().nullable())
    .optional()
    .describe("From `/v1/runs`: each item's run id, null if rejected."),
  id: z.string().optional().describe("From `/v1/runs`, when one run was posted: that run's id."),
  assessments: z
    .array(assessmentSchema)
    .optional()
    .describe('With `?assess=true`: one for each run touched.'),
});

export type Rejection = z.output<typeof rejectionSchema>;
export type Receipt = z.output<typeof receiptSchema>;

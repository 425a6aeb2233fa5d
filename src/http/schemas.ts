import { z } from 'zod';
import { agentListSchema, erasureSchema } from '../contract/agent.js';
import { assessmentSchema, receiptSchema, scoredRunSchema } from '../contract/assessment.js';
import { choiceRequestSchema, choiceSchema } from '../contract/choice.js';
import { comparisonSchema } from '../contract/figures.js';
import { policySchema } from '../contract/policy.js';
import { reportSchema } from '../contract/report.js';
import { loneEventSchema, loneLabelSchema, runSchema } from '../contract/run.js';
import { runDetailSchema, runPageSchema } from '../contract/run-views.js';
import { settingsPatchSchema, settingsSchema } from '../contract/settings.js';
import { thresholdsSchema } from '../contract/thresholds.js';

const oneOrMany = (schema: z.ZodType): z.ZodType => z.union([schema, z.array(schema)]);

/** The schemas that routes take and give, by their names in the OpenAPI document. */
export const SCHEMAS = {
  Event: loneEventSchema,
  Events: oneOrMany(loneEventSchema),
  Run: runSchema,
  Runs: oneOrMany(runSchema),
  Label: loneLabelSchema,
  Labels: oneOrMany(loneLabelSchema),
  Receipt: receiptSchema,
  Assessment: assessmentSchema,
  Assessments: oneOrMany(assessmentSchema),
  ChoiceRequest: choiceRequestSchema,
  Choice: choiceSchema,
  Agents: agentListSchema,
  Erasure: erasureSchema,
  Thresholds: thresholdsSchema,
  Policy: policySchema,
  Policies: z.object({
    policies: z.array(policySchema.omit({ model: true })),
    nextCursor: z.string().nullable(),
  }),
  Report: reportSchema,
  Comparison: comparisonSchema,
  RunPage: runPageSchema,
  ScoredRun: scoredRunSchema,
  RunDetail: runDetailSchema,
  Settings: settingsSchema,
  SettingsPatch: settingsPatchSchema,
  Health: z.object({ status: z.literal('ok') }),
  Problem: z.object({
    type: z.string(),
    title: z.string(),
    status: z.number(),
    detail: z.string().describe('What is wrong, and how to mend it.'),
    requestId: z.string().describe('Finds the request in the log.'),
  }),
};

export type SchemaName = keyof typeof SCHEMAS;

import { z } from 'zod';
import { ALERT_CODES } from './vocabulary.js';

const agentCountsSchema = z.object({
  agent: z.string(),
  runs: z.number(),
  labelled: z.number().describe("Runs with a verdict other than the agent's own."),
  events: z.number(),
  lastRunAt: z.string().nullable(),
  alerts: z.array(z.enum(ALERT_CODES)).describe('The findings that stand as alerts.'),
});

export const agentListSchema = z.object({ agents: z.array(agentCountsSchema) });

export const erasureSchema = z.object({
  agent: z.string(),
  runs: z.number().describe('How many runs were erased.'),
});

export type AgentCounts = z.output<typeof agentCountsSchema>;

/** An agent's own intents and releases, which a reader can filter by. */
export type Names = Record<'intent' | 'version', string[]>;

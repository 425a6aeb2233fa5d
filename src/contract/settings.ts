import { z } from 'zod';
import { expected, flag, name, oneOf, share, wholeNumber } from './fields.js';
import { LIMITS } from './limits.js';
import { quoted } from './problem.js';
import { EVENT_KINDS, type EventKind, FINDING_CODES, REDACTIONS } from './vocabulary.js';

const rate = z.number(expected('a number above 0 and below 1, such as 0.05')).gt(0).lt(1);

const cost = z.number(expected('a cost from 0 to 1e15, in the unit of "cost"')).min(0).max(1e15);

const kind = oneOf(EVENT_KINDS);

/** Not `z.record`, which would drop a tool named "__proto__". */
const toolKinds = z
  .custom<Record<string, EventKind>>(
    (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
    expected('an object from tool name to kind'),
  )
  .superRefine((kinds, context) => {
    for (const [tool, value] of Object.entries(kinds)) {
      const message = kind.safeParse(value).error?.issues[0]?.message;
      if (message) context.addIssue({ code: 'custom', path: [tool], message });
    }
  })
  .meta({ type: 'object', additionalProperties: { type: 'string', enum: EVENT_KINDS } });

export const settingsSchema = z.object({
  maxNeedlessRecovery: rate.describe('Largest share of correct runs that the recovery gate may fire on.'),
  maxAcceptedError: rate
    .nullable()
    .describe(
      'When set, the recovery gate instead keeps the share of wrong answers among accepted ones below this.',
    ),
  maxFalseStop: rate.describe('Largest share of would-be correct runs that are ever stopped.'),
  guaranteeLevel: z
    .number(expected('a number from 0.5 to below 1, such as 0.95'))
    .min(0.5)
    .lt(1)
    .describe('Confidence of the guarantee, per gate and per policy.'),
  wrongAnswerCost: cost
    .gt(0, 'must be above 0: give null to stop choosing by cost')
    .nullable()
    .describe('What a wrong answer costs. When set, the gates minimise expected cost.'),
  handOverCost: cost
    .nullable()
    .describe('What it costs to give the task to someone who gets it right. Null: there is no one.'),
  recoveryCost: cost.nullable().describe('What a recovery costs. Null: measured.'),
  recoveryYield: share
    .nullable()
    .describe('The share of wrong answers that a recovery mends. Null: measured.'),
  costUnit: name.describe('The word that pages and the terminal put after a cost.'),
  judgeGuidance: z
    .string(expected(`a text of up to ${LIMITS.textCharacters} characters`))
    .max(LIMITS.textCharacters)
    .nullable()
    .describe('What "correct" means for this agent, for the judge.'),
  judgeShare: share.describe('The share of finished runs that are judged unasked.'),
  gatesByIntent: flag.describe("Decisions use an intent's own gates where it has them."),
  environment: name
    .nullable()
    .describe('The environment that gates and reports rest on. Null: production, or else the commonest.'),
  defaultRecovery: share
    .nullable()
    .describe(
      "Null: the score under which the lowest `maxNeedlessRecovery` of the agent's recent runs fall.",
    ),
  defaultStop: share.describe('The stop threshold until a fit does better. 0 never stops.'),
  defaultMaxAttempts: wholeNumber(1).describe('The retry budget until a fit does better.'),
  minRetryYield: share.describe('A further attempt is advised while this share of such attempts succeed.'),
  controlShare: share.describe('Share of tasks that should be control runs.'),
  pinnedPolicy: wholeNumber(0)
    .max(2 ** 31 - 1)
    .nullable()
    .describe('Serve this policy, whatever is fitted later.'),
  redact: z
    .array(oneOf(REDACTIONS), expected('a list, such as ["credentials", "email"]'))
    .describe('What is masked in every text and key before it is stored.'),
  toolKinds: toolKinds.describe('The kind of each tool whose name is read wrongly.'),
  mutedFindings: z
    .array(oneOf(FINDING_CODES), expected('a list of finding codes'))
    .describe('Findings that no longer affect decisions.'),
});

export type Settings = z.output<typeof settingsSchema>;

type Resettable = {
  [Name in keyof Settings]: z.ZodOptional<z.ZodNullable<(typeof settingsSchema.shape)[Name]>>;
};

/** Any of the settings, where null resets one. A misspelt name is refused, not ignored. */
export const settingsPatchSchema = z.strictObject(
  Object.fromEntries(
    Object.entries(settingsSchema.shape).map(([name, schema]) => [name, schema.nullish()]),
  ) as Resettable,
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `${quoted(issue.keys[0])} is not a setting: choose from ${Object.keys(settingsSchema.shape).join(', ')}`
        : 'send an object of settings, such as {"maxFalseStop": 0.02}',
  },
);

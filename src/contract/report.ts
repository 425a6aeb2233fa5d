import { z } from 'zod';
import { attemptCountSchema } from './choice.js';
import { count, figure, scoreName } from './fields.js';
import {
  accuracy,
  band,
  groupSchema,
  ofEachScore,
  scoreBlockSchema,
  versionFiguresSchema,
} from './figures.js';
import { guaranteeSchema, thresholdsSchema } from './thresholds.js';
import { ALERT_CODES, FINDING_CODES } from './vocabulary.js';

/** What a report can find across runs, in the order in which it is worth mending. */
export const REPORT_FINDING_CODES = [
  'errors_rose',
  'accuracy_fell',
  'release_worse',
  'gate_withdrawn',
  'score_shift',
  'no_control_runs',
  'biased_judge',
  'self_reported',
  'unverified',
  'lopsided_labels',
  'leaky_signal',
  'unaudited_judge',
  'uneven_gate',
  'overconfident',
  'false_success',
  'recovery_hurts',
  'needless_recovery',
  'underconfident',
  'constant_tool_score',
  'collapsed_scores',
  'tracks_length',
  'weak_score',
  'warning_sign',
  'noisy_finding',
  'failing_tool',
  'wasted_calls',
  'few_failures',
] as const;

const wasteSchema = z.object({
  calls: count,
  repeated: count,
  failed: count.describe('Status `failed`, `error` or `rejected`.'),
  wasted: count.describe('Repeated or failed, each call counted once.'),
});

const toolSchema = wasteSchema.extend({
  tool: z.string(),
  runs: count.describe('The runs that call it.'),
  labelled: count.describe('Its calls in labelled runs.'),
  meanScore: z.number(),
  meanScoreCorrect: figure.describe('In correct runs.'),
  meanScoreWrong: figure.describe('In wrong runs.'),
  meanConfidence: figure.describe('As the agent posted it.'),
  contribution: z.number().describe('How much its calls moved `evidence`, per run with events.'),
  calibration: scoreBlockSchema.nullable().describe('Its confidences against event labels.'),
});

const signalSchema = z.object({
  signal: z.string(),
  on: z.enum(['run', 'event']).describe('A signal on events is taken as its mean over the run.'),
  runs: count,
  coverage: z.number().describe('The share of runs that have it.'),
  labelled: count,
  correct: count,
  auroc: figure.describe('Below 0.5, lower values go with correct runs.'),
});

const judgeSchema = z.object({
  judged: count.describe('Runs with a label from a `judge`.'),
  audited: count.describe('Those that a more trusted source labelled too.'),
  sensitivity: figure.describe('The share of correct audited runs that the judge passed.'),
  specificity: figure.describe('The share of wrong audited runs that it failed.'),
  passed: z.number().describe('The share of judged runs that it called correct.'),
  accuracy: z
    .object({ estimate: figure, low: figure, high: figure })
    .describe('Of the judged runs, corrected by the audit. Undefined without one.'),
});

const doubtSchema = z.object({ run: z.string(), reason: z.string().describe("The judge's.") });

const labelsSchema = z.object({
  refuted: count.describe(
    'Runs labelled only by a judge that the audit refutes. They are not in `labelled`.',
  ),
  self: count.describe("Runs with only the agent's own verdict. They are not in `labelled`."),
  waiting: count.describe('Labels whose run has not arrived.'),
  stopped: count.describe('Runs that a gate cut short. They have no outcome, whatever their label.'),
  coverage: z.object({
    score: scoreName,
    bands: z.array(z.object({ ...band, runs: count, labelled: count, share: figure })),
  }),
});

const effect = {
  caught: figure.describe('The share of wrong runs that it fires on.'),
  disturbed: figure.describe('The share of correct runs that it fires on.'),
};

const costSaved = figure.describe('The cost after the stop on wrong runs, as a share of all cost.');

const whatIfSchema = z.object({
  runs: count.describe('Labelled runs that obeyed no gate, on which the curves are replayed.'),
  correct: count.describe('Those of them whose first answer was right.'),
  served: z
    .object({ recovery: z.object(effect), stop: z.object({ ...effect, costSaved }) })
    .describe("What the gates in `served` do. A model's stop gate is as its fit measured it."),
  recovery: ofEachScore(z.array(z.object({ threshold: z.number(), ...effect }))),
  stop: ofEachScore(z.array(z.object({ threshold: z.number(), ...effect, costSaved }))).omit({
    probability: true,
    judge: true,
  }),
  stepCap: z.array(z.object({ steps: count, ...effect, costSaved })),
});

const armSchema = z.object({
  runs: count,
  labelled: count,
  stopped: count,
  accuracy: figure,
  meanCost: figure,
});

const recoverySchema = z.object({
  runs: count.describe('Runs that were sent back.'),
  ofCorrect: figure.describe('The share of correct runs that recovered.'),
  ofWrong: figure,
  foundNew: figure.describe('The share of recovering runs in which it brought something new.'),
  meanCost: figure.describe('Of one recovery.'),
  drafts: z
    .object({ rescued: count, needless: count, spoiled: count, unmended: count })
    .nullable()
    .describe('Labelled recoveries by their first and final answers. Null without drafts.'),
  effect: z
    .object({
      gated: armSchema,
      control: armSchema,
      difference: z.number().describe('How much recovery changed the accuracy of the runs that obeyed them.'),
      low: z.number().describe('Of the 95% interval.'),
      high: z.number(),
      helps: z.boolean().nullable().describe('Null while the interval holds 0.'),
    })
    .nullable()
    .describe('Null until both gated and control runs have labels.'),
});

const runFindingSchema = z.object({
  code: z.enum(FINDING_CODES),
  decides: z.boolean().describe('False for a finding that only informs.'),
  muted: z.boolean(),
  runs: count,
  correct: count,
  wrong: count,
  ...effect,
});

const savingsSchema = z.object({
  runs: count.describe('Runs that obeyed the gates.'),
  recovered: count,
  rescued: count.describe(
    'Wrong first answers that recovery mended. An estimate, beyond the `measured` runs.',
  ),
  spoiled: count.describe('Right first answers that it made wrong. Likewise.'),
  handedOver: count,
  stopped: count,
  recoveryCalls: count,
  measured: count.describe('Recovered runs whose drafts and labels show what recovery did.'),
  total: z
    .object({ estimate: z.number(), low: z.number().describe('Of the 95% interval.'), high: z.number() })
    .nullable()
    .describe('In the unit of `cost`, and negative for a loss. Null without `wrongAnswerCost`.'),
});

const errorSchema = z.object({
  id: z.string().describe('For `runs?pattern=`.'),
  tool: z.string(),
  kind: z.string().describe('The message, with "…" for its ids, amounts and names.'),
  example: z.string(),
  runs: count,
  calls: count,
  unresolved: count.describe('The runs in which no later call of the tool worked.'),
  labelled: count,
  ...accuracy,
  trend: z
    .enum(['growing', 'steady', 'fading'])
    .nullable()
    .describe('In the newest quarter of the runs. Null where too few runs have a time.'),
});

const patternSchema = z.object({
  id: z.string().describe('For `runs?pattern=`. It means the same in every report.'),
  description: z.string().describe('Which runs these are. The wording may change.'),
  strength: z
    .enum(['clear', 'possible'])
    .describe('`clear` is beyond chance, allowing for all that was tried.'),
  runs: count,
  labelled: count,
  accuracy: z.number(),
  low: z.number().describe('Of the 95% interval.'),
  high: z.number(),
  otherAccuracy: z.number().describe('Of the runs outside it.'),
  extraWrong: z.number().describe('How many fewer of its runs would be wrong at `otherAccuracy`.'),
  confidence: figure.describe("The agent's mean confidence in its labelled runs."),
  doubts: z.array(doubtSchema).optional().describe('Two of its wrong runs, where a judge gave reasons.'),
});

const findingSchema = z.object({
  code: z.enum(REPORT_FINDING_CODES),
  message: z.string().describe('What was seen. The wording may change.'),
  advice: z.string().describe('What to do about it.'),
  data: z.record(z.string(), z.unknown()),
});

const gateRate = z.object({ runs: count, rate: z.number() }).nullable();

export const reportSchema = z.object({
  agent: z.string(),
  policy: z.number(),
  environments: z
    .object({ shown: z.array(z.string()), others: z.array(z.string()) })
    .describe('Those that the report is of, and those of the runs that it leaves out.'),
  runs: count,
  unscored: z
    .object({ runs: count, ids: z.array(z.string()).describe('The first 10.') })
    .optional()
    .describe('Runs that could not be scored, and that no figure includes. Absent when there are none.'),
  labelled: count.describe('Runs with an independent verdict, which no gate cut short.'),
  correct: count,
  ...accuracy,
  served: thresholdsSchema
    .extend({ version: z.string().nullable().describe('The release that the policy was fitted for.') })
    .describe('The thresholds that assessments follow.'),
  trust: z
    .object({
      score: z.enum(['reported', 'evidence']).describe('`evidence` where the agent gives no confidence.'),
      level: z.enum(['unknown', 'low', 'partial', 'high']),
      headline: z.string(),
      detail: z.string(),
    })
    .describe("Whether the agent's confidence can be trusted, in plain words."),
  findings: z.array(findingSchema).describe('What to mend first comes first.'),
  alerts: z
    .array(z.enum(ALERT_CODES))
    .describe('Those that stand now. None for a period that is over, or a file.'),
  savings: savingsSchema
    .nullable()
    .describe('What obeying saved, against answering at once. Null without gated runs.'),
  errors: z.array(errorSchema).describe('Like errors, grouped. The 20 that most runs met.'),
  patterns: z
    .array(patternSchema)
    .describe('Kinds of run that are wrong more often than the rest, most harmful first.'),
  failingTasks: z
    .object({
      count,
      tasks: z.array(z.object({ task: z.string(), wrong: count })).describe('The 10 tried most.'),
    })
    .describe('Tasks that were wrong at every labelled attempt, of two or more.'),
  scores: ofEachScore(scoreBlockSchema.nullable()),
  histograms: ofEachScore(z.array(z.object({ ...band, runs: count, correct: count, wrong: count }))).describe(
    'Of all runs, labelled or not.',
  ),
  evidenceRise: z
    .object({ runs: count, first: z.number(), last: z.number(), rise: z.number() })
    .nullable()
    .describe('Mean `evidence` after the first call and after the last.'),
  labels: labelsSchema,
  judge: judgeSchema.nullable().describe('Null without `judge` labels.'),
  doubts: z
    .array(doubtSchema)
    .optional()
    .describe('The newest wrong runs that a judge gave a reason for: 20, or 1,000 for a file.'),
  secondOpinion: z
    .object({ caught: z.number(), caughtWithout: z.number(), served: z.boolean() })
    .optional()
    .describe(
      'The share of wrong runs held back when the judge is asked and when it is not, as the fit measured it on other labels. `served`: the figures of the gate are the first kind.',
    ),
  judgeCalls: z
    .object({
      today: count,
      limit: count,
      spent: z.boolean().describe('No more runs are judged unasked today.'),
    })
    .optional()
    .describe('Of the whole service, if it has a judge.'),
  versions: z.array(versionFiguresSchema).describe('The 50 newest releases, newest first.'),
  tools: z.array(toolSchema).describe('The 50 most called.'),
  intents: z
    .array(
      groupSchema.extend({
        intent: z.string(),
        falseSuccess: count,
        ownGate: thresholdsSchema
          .pick({ score: true, recovery: true, handOver: true })
          .extend({ status: guaranteeSchema.shape.status })
          .nullable()
          .describe('Its recovery gate under `gatesByIntent`. Null where it is served the one for all.'),
        gateRates: z
          .object({ recovery: gateRate, stop: gateRate })
          .describe("The rate that each served gate bounds, as the policy's fit measured it."),
      }),
    )
    .describe('The 50 largest.'),
  stages: z.array(wasteSchema.extend({ stage: z.string() })).describe('The 50 largest.'),
  attempts: z.array(z.object({ attempt: count, runs: count, labelled: count, correct: count, ...accuracy })),
  choosing: z
    .array(attemptCountSchema)
    .describe("By number of attempts at a task, as the policy's fit measured it. No filter applies."),
  signals: z.array(signalSchema).describe('The 50 that most runs have.'),
  waste: wasteSchema,
  gates: z.object({
    whatIf: whatIfSchema,
    recovery: recoverySchema,
    findings: z.array(runFindingSchema).describe('How often each finding of an assessment fired.'),
  }),
  timeline: z.object({
    period: z.enum(['hour', 'day', 'week', 'month', 'year']),
    periods: z.array(groupSchema.extend({ from: z.string() })),
  }),
});

export type Report = z.output<typeof reportSchema>;
export type Judge = z.output<typeof judgeSchema>;
export type Waste = z.output<typeof wasteSchema>;
export type WhatIf = z.output<typeof whatIfSchema>;
export type Recovery = z.output<typeof recoverySchema>;
export type ReportFinding = z.output<typeof findingSchema>;
export type Savings = z.output<typeof savingsSchema>;

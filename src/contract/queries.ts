// Query parameters arrive as text. These read them strictly: `z.coerce` takes "false" for true.
import { z } from 'zod';
import { expected, name, oneOf, text, time } from './fields.js';
import { FINDING_CODES, LABEL_SOURCES, SCORE_NAMES } from './vocabulary.js';

/** For the OpenAPI document: a generated client may be given the value itself, as well as its text. */
export const textOr = (type: 'boolean' | 'number'): { anyOf: object[] } => ({
  anyOf: [{ type: 'string' }, { type }],
});

const yesOrNo = z.stringbool(expected('true or false')).meta(textOr('boolean'));

function numberFrom(least: number, most: number, pattern: RegExp, what: string): z.ZodType<number, string> {
  const error = expected(`${what} from ${least} to ${most}`);
  return z
    .string()
    .regex(pattern, error)
    .meta(textOr('number'))
    .transform(Number)
    .pipe(z.number(error).min(least).max(most));
}

export const wholeNumberText = (least: number, most: number): z.ZodType<number, string> =>
  numberFrom(least, most, /^\d+$/, 'a whole number');

const shareText = numberFrom(0, 1, /^\d*\.?\d+$/, 'a number');

export const policyNumber = wholeNumberText(0, 2 ** 31 - 1);

const agent = name.optional().describe('Fills in a missing `agent`.');

const judge = yesOrNo
  .optional()
  .describe('Asks the judge before assessing. If it gives no answer, the other gates decide.');

export const ingestQuery = z.object({
  agent,
  undated: yesOrNo
    .optional()
    .describe('They come from a file, so a new run without `at` is marked `undated`.'),
  assess: yesOrNo.optional().describe('Adds an assessment of each run touched.'),
  judge,
});

export const assessQuery = z.object({
  agent,
  policy: policyNumber.optional().describe("Default: the agent's current policy."),
  judge,
  steps: yesOrNo.optional().describe('Adds the scores and decisions after each event.'),
});

export const versionQuery = z.object({
  version: name
    .optional()
    .describe("Default: the version of the newest run in the agent's main environment."),
});

export const thresholdsQuery = versionQuery.extend({
  intent: text.optional().describe("That intent's own gates, where it has runs enough."),
  score: oneOf(SCORE_NAMES)
    .default('reported')
    .describe(
      'The score that the numbers apply to: `reported` (default), `evidence`, `probability` or `judge`.',
    ),
});

export const policiesQuery = z.object({
  limit: wholeNumberText(1, 1000).default(100),
  cursor: policyNumber.optional().describe("The last page's `nextCursor`."),
});

const runFilters = {
  intent: text.optional().describe('Runs with this intent, as posted or inferred.'),
  version: name.optional().describe('Runs of this release.'),
  environment: name.optional().describe('Runs of this environment.'),
  from: time.optional().describe('Runs that began at or after this time.'),
  to: time.optional().describe('Runs that began before this time.'),
};

export const reportQuery = z.object({
  ...runFilters,
  environment: name.optional().describe("Default: the agent's main one, as its setting `environment` says."),
  bins: wholeNumberText(1, 1000).default(10).describe('How many bins. Default: 10.'),
  binning: oneOf(['width', 'mass'])
    .default('width')
    .describe('`width` (default) for bins of equal width, `mass` for equal counts.'),
});

export const compareQuery = reportQuery
  .pick({ intent: true, environment: true, from: true, to: true })
  .extend({
    base: name.describe('The release to compare with.'),
    candidate: name.describe('The release to judge.'),
  });

export const runsQuery = z.object({
  q: text
    .optional()
    .describe(
      'Runs that hold each of these words, in any case, in their id, task, goal, result, turns or calls.',
    ),
  task: name.optional().describe("That task's attempts."),
  finding: oneOf(FINDING_CODES).optional().describe("Runs with this finding, of the report's environment."),
  pattern: text.optional().describe("The `id` of a report's pattern or error: its runs, labelled or not."),
  ...runFilters,
  labelled: yesOrNo.optional().describe("Has a verdict other than the agent's own."),
  correct: yesOrNo.optional().describe('Has this verdict.'),
  source: oneOf(LABEL_SOURCES)
    .optional()
    .describe('Has a label from this source, such as `user`. `correct` then asks what that label says.'),
  control: yesOrNo.optional().describe('Is a control run.'),
  score: oneOf(SCORE_NAMES)
    .optional()
    .describe(
      'For `minScore`, `maxScore` and `order`. Default: `reported`, else `evidence`, else `probability`.',
    ),
  minScore: shareText.optional().describe('Runs that score this or more.'),
  maxScore: shareText.optional().describe('Runs that score this or less.'),
  order: oneOf(['newest', 'score', 'random'])
    .default('newest')
    .describe('`score` puts the lowest first. `random` gives one page: a sample to label.'),
  count: yesOrNo.optional().describe('Adds `total` to the first page.'),
  limit: wholeNumberText(1, 1000)
    .default(50)
    .describe('Runs a page: 50, or up to 1,000. A page of very large runs ends early.'),
  cursor: z.string().optional().describe("The last page's `nextCursor`."),
});

/** The page can also list just the runs that a report's figures rest on, so that a count and its list agree. */
export const runsPageQuery = runsQuery.extend({ counted: yesOrNo.optional() });

export type ReportQuery = z.output<typeof reportQuery>;
export type CompareQuery = z.output<typeof compareQuery>;
/** `byDecidingScore`: where `score` is not given, each run goes by the score whose gate it follows. */
export type RunsQuery = z.output<typeof runsPageQuery> & { byDecidingScore?: boolean };

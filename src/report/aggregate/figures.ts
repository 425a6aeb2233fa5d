import type { Report } from '../../contract/report.js';
import { type AlertCode, perScore } from '../../contract/vocabulary.js';
import { modelOf } from '../../decision/model.js';
import type { BinOptions } from '../../statistics/metrics/calibration.js';
import { errorsOf } from '../patterns/errors.js';
import { failingTasksOf, patternsOf } from '../patterns/patterns.js';
import { stagesOf, toolsOf } from './calls.js';
import { accuracyOf, largest, ratio } from './counting.js';
import { groupsOf, timelineOf, versionsOf } from './groups.js';
import { doubtsOf, judgeOf, secondOpinionOf } from './judge.js';
import { runFindingsOf } from './run-findings.js';
import { histogramOf, scoreBlockOf } from './run-table.js';
import { effectOf, recoveryOf, savingsOf } from './savings.js';
import { followedGates, gateRatesOf, ownGateOf, servedOf } from './served.js';
import { signalsOf } from './signals.js';
import type { Tally } from './tally.js';
import { whatIfOf } from './what-if.js';

export type ReportOptions = BinOptions & {
  agent: string;
  waitingLabels: number;
  intent?: string | undefined;
  environments?: Report['environments'];
  mostDoubts?: number;
  /** The alerts that are raised. */
  standing?: readonly AlertCode[];
};

/** A report's numbers, before anything is concluded from them. */
export type Figures = Omit<Report, 'trust' | 'findings'>;

const UNSCORED_NAMED = 10;
const HISTOGRAM_BANDS = 20;

/** Wider than the histogram's, so that each band has runs enough to compare. */
const COVERAGE_BANDS = 5;

export function figuresOf(tally: Tally, options: ReportOptions): Figures {
  const { all, table, calls, policy } = tally;
  const served = servedOf(policy, tally.evidence.runs > 0, options.intent);
  const effect = effectOf(tally.savings, policy);
  return {
    agent: options.agent,
    policy: policy.policy,
    environments: options.environments ?? { shown: [], others: [] },
    runs: all.runs,
    ...(tally.unscored.size > 0 && {
      unscored: { runs: tally.unscored.size, ids: [...tally.unscored].sort().slice(0, UNSCORED_NAMED) },
    }),
    correct: all.correct,
    ...accuracyOf(all),
    served,
    alerts: [...(options.standing ?? [])],
    savings: savingsOf(tally.savings, policy, effect),
    errors: errorsOf(tally.traits, table),
    patterns: patternsOf(tally).map((pattern) => ({ ...pattern, ...doubtsOf(tally.judge, 2, pattern.id) })),
    failingTasks: failingTasksOf(tally.traits, table),
    scores: perScore((score) => scoreBlockOf(table, score, options)),
    histograms: perScore((score) => histogramOf(table, score, HISTOGRAM_BANDS)),
    evidenceRise: evidenceRiseOf(tally),
    labels: {
      refuted: tally.refuted,
      self: tally.selfLabelled,
      waiting: options.waitingLabels,
      stopped: tally.recovery.stopped,
      coverage: coverageOf(tally),
    },
    judge: judgeOf(tally.judge),
    ...doubtsOf(tally.judge, options.mostDoubts ?? 20),
    ...secondOpinionOf(policy),
    versions: versionsOf(tally.versions, table, options),
    tools: toolsOf(calls, tally.evidence.runs, options),
    intents: intentsOf(tally, options),
    stages: stagesOf(calls),
    attempts: [...tally.attempts]
      .sort(([a], [b]) => a - b)
      .map(([attempt, own]) => ({ attempt, runs: own.runs, correct: own.correct, ...accuracyOf(own) })),
    choosing: modelOf(policy)?.chooser?.byAttempts ?? [],
    signals: signalsOf(tally.signals, all),
    waste: { ...calls.waste },
    gates: {
      whatIf: whatIfOf(tally.whatIf, served.next, followedGates(policy, options.intent).stop),
      recovery: recoveryOf(tally.recovery, all, effect),
      findings: runFindingsOf(tally.runFindings, all, policy),
    },
    timeline: timelineOf(table, options),
  };
}

/** The score that speaks for the agent: its own, or `evidence` where it mostly gives none. */
export function ownScoreOf({ withReported, evidence }: Tally): 'reported' | 'evidence' {
  return 2 * withReported >= evidence.runs ? 'reported' : 'evidence';
}

function evidenceRiseOf({ evidence: { runs, firstSum, lastSum } }: Tally): Report['evidenceRise'] {
  if (runs === 0) return null;
  return { runs, first: firstSum / runs, last: lastSum / runs, rise: (lastSum - firstSum) / runs };
}

function coverageOf(tally: Tally): Report['labels']['coverage'] {
  const score = ownScoreOf(tally);
  const bands = histogramOf(tally.table, score, COVERAGE_BANDS).map(({ lo, hi, runs, correct, wrong }) => {
    const labelled = correct + wrong;
    return { lo, hi, runs, labelled, share: ratio(labelled, runs) };
  });
  return { score, bands };
}

function intentsOf({ intents, table, policy }: Tally, options: BinOptions): Report['intents'] {
  const listed = largest(intents, ({ runs }) => runs);
  return groupsOf(table, 'intent', listed, options).map(([intent, { falseSuccess }, group]) => ({
    intent,
    ...group,
    falseSuccess,
    gateRates: gateRatesOf(policy, intent),
    ownGate: ownGateOf(policy, intent),
  }));
}

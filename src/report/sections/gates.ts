// The gates beside the one in the overview, and what obeying them did.

import type { AttemptCount } from '../../contract/choice.js';
import type { Policy } from '../../contract/policy.js';
import type { WhatIf } from '../../contract/report.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { ENOUGH_OF_A_VERDICT, ENOUGH_RUNS } from '../aggregate/counting.js';
import { cost, counted, moment, named, percent, points, thatApply, whole } from '../present/format.js';
import {
  attemptsText,
  type GateText,
  gateSentence,
  ownStopOf,
  recoveryText,
  ruleOf,
  stopText,
} from '../present/guarantees.js';
import { savingsBasis } from '../present/savings.js';
import { accuracyCells, type Section, type Sections } from '../present/table.js';

export const GATES: Sections = {
  'What it is served'({ served: { policy, version, intent, next }, waste, versions }) {
    const release = version === null ? '' : ` of release ${named(version)}`;
    const intents = intent === null ? 'all intents together' : `the intent ${named(intent)}`;
    const isMixed = policy > 0 && versions.some((row) => row.version !== version);
    const notes = thatApply(
      policy === 0
        ? 'The defaults: nothing has been fitted yet.'
        : `Policy ${policy}${release}, for ${intents}.`,
      isMixed && "The report's figures hold runs of other releases: filter by version for one.",
      // Without a score after each step, more runs of the same kind would never bring a stop gate.
      waste.calls > 0 && gateSentence(stopText(next)),
    );
    return { notes };
  },

  'What recovery did'({ gates, savings, served }) {
    const { runs, foundNew, meanCost, drafts, effect } = gates.recovery;
    const notes = thatApply(
      meanCost !== null &&
        `It ran in ${counted(runs, 'run')}, cost ${cost(meanCost, served.costUnit)} on average, and found something new in ${percent(foundNew)} of them.`,
      typeof effect?.helps === 'boolean' &&
        `It changes accuracy by ${points(effect.difference)} points (95% interval: ${points(effect.low)} to ${points(effect.high)}).`,
    );
    if (savings || !drafts) return { notes: [...notes, ...(savings ? savingsBasis(savings) : [])] };
    const shown = `Where drafts and labels show it, it rescued ${counted(drafts.rescued, 'wrong answer')}, left ${whole(drafts.unmended)} wrong, spoiled ${whole(drafts.spoiled)}, and was needless in ${whole(drafts.needless)}.`;
    return { notes: [...notes, shown] };
  },

  'Gates by intent'({ intents, served }) {
    const rateOf = (of: { runs: number; rate: number } | null): string | null =>
      of && of.runs >= ENOUGH_RUNS ? `${percent(of.rate)} of ${whole(of.runs)}` : null;
    const rows = intents.flatMap(({ intent, ownGate, gateRates }) => {
      const [recovery, stop] = [rateOf(gateRates.recovery), rateOf(gateRates.stop)];
      return ownGate || recovery || stop
        ? { intent, 'own gate': ownGate && ruleOf(ownGate), recovery, stop }
        : [];
    });
    const ofErrors = served.gates.recovery.bounds === 'maxAcceptedError';
    const key = `The share of correct runs that each gate fires on${ofErrors ? ', but for recovery the share of accepted answers that are wrong' : ''}. It was measured in the fit, so no filter applies.`;
    return { key, rows: intents.length > 1 ? rows : [] };
  },

  Attempts({ attempts, served }) {
    if (!attempts.some(({ attempt }) => attempt > 1)) return {};
    const limit = attemptsText(served);
    // A default's reason speaks of the fit's runs, which need not be these.
    if (limit.status === 'default') limit.promise = 'Too few labelled retries have been fitted to tune that.';
    const rows = attempts.map(({ attempt, ...part }) => ({ attempt, ...accuracyCells(part) }));
    return { key: gateSentence(limit), rows };
  },

  'Choosing among attempts': ({ choosing, served }) => choosingSection(choosing, served.costUnit),
};

export function choosingSection(counts: readonly AttemptCount[], costUnit: string): Section {
  return {
    key: 'How often each way of answering is correct, on the labelled tasks that had that many attempts. Chosen is what /v1/choose takes, by models that did not see the task.',
    rows: counts.map((row) => ({
      attempts: row.attempts,
      tasks: row.tasks,
      cost: cost(row.cost, costUnit),
      first: percent(row.first),
      majority: percent(row.majority),
      chosen: percent(row.chosen),
      'best possible': percent(row.bestPossible),
    })),
  };
}

// What other thresholds, or a plain cap on steps, would have done.

type Point = WhatIf['served']['recovery'] & { setting: string; costSaved?: number | null };
type Curve = { rule: ScoreName | 'step cap'; points: Point[] };

/** For each rule, its settings from the mildest up. */
export function curvesOf(whatIf: WhatIf, gate: 'recovery' | 'stop'): Curve[] {
  const byScore: Partial<WhatIf['recovery']> = whatIf[gate];
  const pointsOf = (score: ScoreName): Point[] =>
    (byScore[score] ?? []).map((point) => ({ ...point, setting: `${score} below ${point.threshold}` }));
  const curves = SCORE_NAMES.map((rule): Curve => ({ rule, points: pointsOf(rule) }));
  const caps = whatIf.stepCap.map((cap) => ({ ...cap, setting: `after ${counted(cap.steps, 'step')}` }));
  if (gate === 'stop') curves.push({ rule: 'step cap', points: caps.reverse() });
  return curves.filter(({ points }) => points.length > 0);
}

/** Each rule is listed at its boldest setting within each of these shares of correct runs. */
const ALLOWANCES = { recovery: [0.05, 0.1, 0.25], stop: [0.01, 0.05] };

export const WHAT_IF: Sections = {
  'What if it recovered at other thresholds': (report) => whatIfSection(report.gates.whatIf, 'recovery'),
  'What if it stopped early': (report) => whatIfSection(report.gates.whatIf, 'stop'),
};

function whatIfSection(whatIf: WhatIf, gate: 'recovery' | 'stop'): Section {
  if (Math.min(whatIf.correct, whatIf.runs - whatIf.correct) < ENOUGH_OF_A_VERDICT) return {};
  const boldest = curvesOf(whatIf, gate).flatMap(({ points }) =>
    ALLOWANCES[gate].flatMap((most) => points.findLast(({ disturbed }) => (disturbed ?? 1) <= most) ?? []),
  );
  const rows = [...new Set(boldest)].map(({ setting, caught, disturbed, costSaved = null }) => ({
    rule: setting,
    'wrong caught': percent(caught),
    'correct disturbed': percent(disturbed),
    'cost saved': percent(costSaved),
  }));
  const key = `Replayed on ${counted(whatIf.runs, 'labelled run')} that obeyed no fitted gate, and not certified. A served gate keeps a margin, since it must hold on new runs.`;
  return { key, rows, chart: gate };
}

// The sections that take the policy itself, which a report does not hold.

export type PastPolicy = Omit<Policy, 'model'>;

const cellOf = ({ rule, status }: GateText): string => `${rule} (${status})`;

export const policySections = (policy: Policy, history: PastPolicy[]): Sections => ({
  'Other thresholds': ({ served, histograms }) => ({
    key: 'For an agent that compares a score itself, in place of the gates above. Each has its own allowance of harm, so follow those of one score.',
    rows: SCORE_NAMES.filter((score) => score !== served.score && histograms[score].length > 0).map(
      (score) => {
        const own = thresholdsOf(policy, score, served.intent ?? undefined);
        return { score, recovery: cellOf(recoveryText(own)), stop: cellOf(stopText(ownStopOf(own))) };
      },
    ),
  }),

  'Policy history': () => ({
    key: `A policy is the gates of one fit, and ${policy.policy} is served. The setting pinnedPolicy rolls back to one.`,
    rows: history.map((past) => {
      const { policy, fittedAt, version, labelled } = past;
      const own = thresholdsOf({ ...past, model: null }, recommendedOf(past));
      const [recovery, stop] = [recoveryText(own), stopText(own.next)].map(cellOf);
      return { policy: `${policy}`, fitted: fittedAt && moment(fittedAt), version, labelled, recovery, stop };
    }),
  }),
});

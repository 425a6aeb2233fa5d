// The sections that take the policy itself, which a report does not hold.
import type { Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { moment, NO_FIGURE, whole } from '../present/format.js';
import { type GateText, ownStopOf, recoveryText, stopText } from '../present/guarantees.js';
import { type Section, tableOf } from '../present/table.js';

export type PastPolicy = Omit<Policy, 'model'>;

const cellOf = ({ rule, status }: GateText): string => `${rule} (${status})`;

export function otherThresholds({ served, histograms }: Report, policy: Policy): Section {
  const scores = SCORE_NAMES.filter((score) => score !== served.score && histograms[score].length > 0);
  const rows = scores.map((score) => thresholdsOf(policy, score, served.intent ?? undefined));
  const table = tableOf(rows, {
    score: ({ score }) => score,
    recovery: (row) => cellOf(recoveryText(row)),
    stop: (row) => (row.stop > 0 ? cellOf(stopText(ownStopOf(row))) : NO_FIGURE),
  });
  const key =
    'For an agent that compares a score itself, in place of the gates above. Each has its own allowance of harm, so follow those of one score.';
  return { title: 'Other thresholds', table, key };
}

export function policyHistory(policies: PastPolicy[], served: number): Section {
  const rows = policies.map((past) => ({
    ...past,
    of: thresholdsOf({ ...past, model: null }, recommendedOf(past)),
  }));
  const table = tableOf(rows, {
    policy: ({ policy }) => `${policy}${policy === served ? ' (served)' : ''}`,
    fitted: ({ fittedAt }) => (fittedAt ? moment(fittedAt) : NO_FIGURE),
    version: ({ version }) => version ?? NO_FIGURE,
    labelled: ({ labelled }) => whole(labelled),
    recovery: ({ of }) => cellOf(recoveryText(of)),
    stop: ({ of }) => cellOf(stopText(of.next)),
  });
  return {
    title: 'Policy history',
    table,
    key: 'A policy is the gates of one fit. The setting pinnedPolicy rolls back to one.',
  };
}

// The sections that take the policy itself, which a report does not hold.
import type { Policy } from '../../contract/policy.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { moment } from '../present/format.js';
import { type GateText, ownStopOf, recoveryText, stopText } from '../present/guarantees.js';
import type { Sections } from '../present/table.js';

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

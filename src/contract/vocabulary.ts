// The fixed words of the interface. They stand apart from the schemas so that the client can
// use them without loading zod.

export const EVENT_KINDS = [
  'search',
  'read',
  'references',
  'discovery',
  'edit',
  'action',
  'test',
  'build',
  'review',
  'shell',
  'other',
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

export const EVENT_STATUSES = ['ok', 'empty', 'failed', 'error', 'rejected'] as const;
export type EventStatus = (typeof EVENT_STATUSES)[number];

export const OUTCOMES = ['success', 'failure', 'stopped', 'crashed'] as const;

/** Most trusted first. */
export const LABEL_SOURCES = ['human', 'test', 'external', 'judge', 'user', 'self'] as const;
export type LabelSource = (typeof LABEL_SOURCES)[number];

export const SCORE_NAMES = ['reported', 'evidence', 'probability', 'judge'] as const;
export type ScoreName = (typeof SCORE_NAMES)[number];

/** A record with one entry for each name. */
export function tabulate<Name extends string, Value>(
  names: readonly Name[],
  entry: (name: Name) => Value,
): Record<Name, Value> {
  return Object.fromEntries(names.map((name) => [name, entry(name)])) as Record<Name, Value>;
}

export function perScore<Value>(make: (score: ScoreName) => Value): Record<ScoreName, Value> {
  return tabulate(SCORE_NAMES, make);
}

/** What an agent may give when it asks to answer, or only when it ends. */
export const KNOWN = ['confidence', 'result', 'signals'] as const;

/** A model may also need the confidence to be that of the answer. A running one, from the calls, has another scale. */
export const NEEDS = [...KNOWN, 'finalConfidence'] as const;

/** Those, or the opinion of one judge. */
export type Known = (typeof NEEDS)[number] | `judge:${string}`;

/** What an assessment can find in one run, each in plain words. The report's own findings have other codes. */
export const FINDING_MEANINGS = {
  shallow_evidence: 'the agent explains something after reading little of it',
  no_evidence: 'nothing backs the answer',
  unverified: 'a required check never passes',
  check_failed: 'the last check fails',
  scope_uncovered: 'part of the task is left undone',
  repeated_calls: 'the agent repeats a call and gets the same result',
  edit_churn: 'one file is edited again and again',
  stuck: 'the agent keeps meeting the same failure',
  preexisting_failure: 'a check fails as it did before the run',
  check_out_of_scope: 'a failing check covers none of the edits',
  no_progress: 'a retry fails just as the attempt before it',
  conflicting_checks: 'a test and a review disagree',
  attempts_exhausted: 'the last attempt allowed still fails',
  looping: 'the agent goes round in a loop',
  crashed: 'the agent crashes',
  action_failed: 'an action fails and the answer does not say so',
  duplicate_action: 'an action is done twice',
  no_answer: 'the agent ends with no answer',
};
export type FindingCode = keyof typeof FINDING_MEANINGS;
export const FINDING_CODES = Object.keys(FINDING_MEANINGS) as FindingCode[];

/** The report's findings that the service looks for by itself, and announces. */
export const ALERT_CODES = [
  'errors_rose',
  'accuracy_fell',
  'release_worse',
  'score_shift',
  'gate_withdrawn',
] as const;
export type AlertCode = (typeof ALERT_CODES)[number];

/** What is posted to the webhook. */
export type AlertNotice = { agent: string; code: AlertCode; state: 'raised' | 'cleared'; text: string };

/** What can be masked before it is stored. */
export const REDACTIONS = ['credentials', 'email'] as const;
export type Redaction = (typeof REDACTIONS)[number];

/** What is stored in place of a password. It is the same for all, so that no guess can be tried against it. */
export const PASSWORD_MASK = '[password]';

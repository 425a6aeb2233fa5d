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

export function perScore<Value>(make: (score: ScoreName) => Value): Record<ScoreName, Value> {
  return {
    reported: make('reported'),
    evidence: make('evidence'),
    probability: make('probability'),
    judge: make('judge'),
  };
}

/** What an agent may give when it asks to answer, or only when it ends. */
export const KNOWN = ['confidence', 'result', 'signals'] as const;

/** Those, or the opinion of one judge. */
export type Known = (typeof KNOWN)[number] | `judge:${string}`;

/** What an assessment can find in one run. The report's own findings have other codes. */
export const FINDING_CODES = [
  'shallow_evidence',
  'no_evidence',
  'unverified',
  'check_failed',
  'scope_uncovered',
  'repeated_calls',
  'edit_churn',
  'stuck',
  'preexisting_failure',
  'check_out_of_scope',
  'no_progress',
  'conflicting_checks',
  'attempts_exhausted',
  'looping',
  'crashed',
  'action_failed',
  'duplicate_action',
  'no_answer',
] as const;
export type FindingCode = (typeof FINDING_CODES)[number];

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

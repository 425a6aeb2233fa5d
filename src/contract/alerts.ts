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

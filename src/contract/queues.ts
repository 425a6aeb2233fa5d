// The runs that a person is asked to label.
import type { Thresholds } from './thresholds.js';

/** `waiting` holds the runs that have no verdict, and `audit` those whose only verdict is a judge's. */
export const QUEUES = ['waiting', 'audit'] as const;
export type Queue = (typeof QUEUES)[number];

/** In characters. It must fit a URL, which carries it through a sign-in or an undo. */
export const LONGEST_NOTE = 500;

/** A queue is counted only this far, since it is counted again after every verdict. */
export const MOST_COUNTED = 1_000;

export type QueueSizes = Record<Queue, number> & {
  /** The runs that a judge labelled, and a more trusted source too. */
  audited: number;
  /** On the recommended score. They say what the next labels bring. */
  thresholds: Thresholds;
};

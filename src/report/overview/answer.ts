import type { RunList } from '../present/table.js';

/** Something to fix or to do. */
export type Item = {
  text: string;
  /** Findings that say the same in other ways. */
  more?: string[];
  advice?: string;
  codes?: string[];
  tag?: 'alert' | 'change' | 'growing' | 'possible';
  runs?: RunList;
  /** Where on the service it is done. */
  action?: 'label' | 'audit' | 'settings';
};

/** The answer to one of the overview's questions. `status` is that of a gate in the headline. */
export type Answer = {
  question: string;
  headline?: string;
  status?: string;
  lines: string[];
  items?: Item[];
};

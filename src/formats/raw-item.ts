/** What a reader yields for each run, event or label in its input, before validation. */
export type RawItem = ({ value: unknown } | { problem: { field: string | null; message: string } }) & {
  /** Where it starts in the file, from 1, in formats that have lines. */
  line?: number;
};

/** Readers report what they passed over or assumed through this. */
export type Warn = (message: string) => void;

import type { JsonObject } from '../json/object.js';
import type { RawItem } from '../raw-item.js';

/** A row of a table keeps its `cells` as they were written. */
export type RawRecord = RawItem & { cells?: string[] };

/** What every container gives: records, which can be read any number of times and are never all held. */
export type Records = {
  read: () => AsyncIterable<RawRecord>;
  /** Set for a table. Its records have these keys, and `line` is where its header stands. */
  table?: { headings: string[]; line?: number; delimiter?: string };
  /** Set for JSON that is one object. `outline` is that object with its lists emptied, and `list` reads one of them. */
  document?: {
    outline: JsonObject;
    isOneRecord: boolean;
    list: (path: string, emptied?: string) => AsyncIterable<RawItem>;
  };
  /** A hash of the file's bytes. A table of text has none, since saving it again would change it. */
  digest?: () => Promise<string>;
  /** What the user should be told, if these records are used. */
  notes: string[];
};

// Ids for items that have none, such that importing a file again, or resending a batch, adds nothing.
import type { ItemKind, Warn } from './raw-item.js';

/** From a hash of a file, the id of the item at each position in it. */
export type IdMaker = (hash: () => Promise<string>) => (position: number, kind?: ItemKind) => Promise<string>;

/** For files that are read together. Those that are alike are still different runs, and are numbered. */
export function createIdMaker(warn: Warn): IdMaker {
  const copies = new Map<string, number>();
  return (hash) => {
    let file: { hash: string; copy: number } | undefined;
    return async (position, kind = 'runs') => {
      if (!file) {
        const start = (await hash()).slice(0, 16);
        file = { hash: start, copy: (copies.get(start) ?? 0) + 1 };
        copies.set(start, file.copy);
        warn('items without an id are known by their file and position: an edited copy would count again');
      }
      // Padded, so that ids sort as the items stand.
      const id = `${file.hash}-${String(position).padStart(7, '0')}`;
      // An event names its run, so in a copy of its file it is the same event.
      if (file.copy === 1 || kind !== 'runs') return id;
      warn('some files without ids are exactly alike, and each counts as runs of its own');
      return `${id}#${file.copy}`;
    };
  };
}

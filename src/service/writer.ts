// Posts that arrive while a commit is under way share the next one. A lone post never waits, and
// under load the cost of a commit is spread over many. Each is still answered only after its own.
import type { Item } from '../formats/items.js';
import type { Database } from '../store/database.js';
import { isOutage } from '../store/outage.js';
import { type Committed, commitItems } from './commit.js';

export type Writer = (items: Item[]) => Promise<Committed>;

type Post = {
  items: Item[];
  rows: number;
  resolve: (done: Committed) => void;
  reject: (error: unknown) => void;
};

/** A group this large gains nothing from growing, and is worth a connection of its own. */
const FULL_GROUP_ROWS = 500;
const MOST_COMMITS_AT_ONCE = 4;

/** So that a commit that waits for a lock does not hold up posts to other runs. */
const LONGEST_WAIT_MS = 250;

export function createWriter(database: Database, onCommit: (committed: Committed) => void): Writer {
  const queue: Post[] = [];
  let queuedRows = 0;
  let committing = 0;
  let impatience: NodeJS.Timeout | undefined;

  function pump(overdue = false): void {
    while (queue.length > 0 && committing < MOST_COMMITS_AT_ONCE) {
      if (committing > 0 && queuedRows < FULL_GROUP_ROWS && !overdue) {
        if (impatience) return;
        impatience = setTimeout(() => {
          impatience = undefined;
          pump(true);
        }, LONGEST_WAIT_MS).unref();
        return;
      }
      committing++;
      void commit(takeGroup()).finally(() => {
        committing--;
        pump();
      });
    }
  }

  function takeGroup(): Post[] {
    let rows = 0;
    let posts = 0;
    while (posts < queue.length && rows < FULL_GROUP_ROWS) rows += queue[posts++]?.rows ?? 0;
    queuedRows -= rows;
    return queue.splice(0, posts);
  }

  async function commit(group: Post[]): Promise<void> {
    try {
      const committed = await commitItems(
        database,
        group.flatMap(({ items }) => items),
      );
      onCommit(committed);
      for (const post of group) post.resolve(committed);
    } catch (error) {
      // One post's fault must not fail the others that happened to share its commit.
      if (group.length > 1 && !isOutage(error)) for (const post of group) await commit([post]);
      else for (const post of group) post.reject(error);
    }
  }

  return (items) =>
    new Promise((resolve, reject) => {
      const rows = items.reduce((total, item) => total + Math.max(1, item.events.length), 0);
      queue.push({ items, rows, resolve, reject });
      queuedRows += rows;
      pump();
    });
}

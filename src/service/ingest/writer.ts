// Posts that arrive together, or while commits are under way, share one. So under load the cost of
// a commit is spread over many, and a lone post never waits. Each is answered only after its own.
import type { Item } from '../../formats/items.js';
import type { Database } from '../../store/database.js';
import { type Committed, commitItems } from './commit.js';

export type Writer = (items: Item[]) => Promise<Committed>;

type Post = {
  items: Item[];
  rows: number;
  resolve: (done: Committed) => void;
  reject: (error: unknown) => void;
};

/** A group this large gains nothing from growing. */
const FULL_GROUP_ROWS = 500;

/** Enough to keep both us and the database busy while each waits for the other. */
const COMMITS_AT_ONCE = 4;

export function createWriter(database: Database, onCommit: (committed: Committed) => void): Writer {
  const queue: Post[] = [];
  let pumping: NodeJS.Immediate | undefined;
  const committing = new Set<Post[]>();

  function pump(): void {
    clearImmediate(pumping);
    pumping = undefined;
    while (committing.size < COMMITS_AT_ONCE && isWorthACommit()) void commit(takeGroup());
  }

  /** A commit costs as much as a dozen small posts, so a few do better to wait for those under way. */
  function isWorthACommit(): boolean {
    const postsUnderWay = [...committing].reduce((total, group) => total + group.length, 0);
    return (
      queue.length > 0 && (queue.length >= postsUnderWay || queue.some(({ rows }) => rows >= FULL_GROUP_ROWS))
    );
  }

  function takeGroup(): Post[] {
    let rows = 0;
    let posts = 0;
    while (posts < queue.length && rows < FULL_GROUP_ROWS) rows += queue[posts++]?.rows ?? 0;
    return queue.splice(0, posts);
  }

  async function commit(group: Post[]): Promise<void> {
    committing.add(group);
    try {
      const items = group.flatMap((post) => post.items);
      const committed = await commitItems(database, items);
      onCommit(committed);
      for (const post of group) post.resolve(committed);
    } catch (error) {
      for (const post of group) post.reject(error);
    }
    committing.delete(group);
    pump();
  }

  return (items) =>
    new Promise((resolve, reject) => {
      const rows = items.reduce((total, item) => total + Math.max(1, item.events.length), 0);
      queue.push({ items, rows, resolve, reject });
      // Not at once: other requests that have already arrived are read first, and join the group.
      pumping ??= setImmediate(pump);
    });
}

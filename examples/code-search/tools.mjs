// The four tools of a code-search agent, over the JavaScript files of a real folder.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The text of each file with this ending, by its path from `root`. */
export function readTree(root, ending) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => path.endsWith(ending));
  return new Map(
    paths.sort().map((path) => [path.replaceAll('\\', '/'), readFileSync(join(root, path), 'utf8')]),
  );
}

export function toolsFor(root) {
  const files = readTree(root, '.js');

  /** The paths that score above 0, best first. */
  const ranked = (score) =>
    [...files]
      .map(([path, text]) => ({ path, score: score(path, text) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ path }) => path);

  const matching = (pattern) => ranked((_, text) => text.match(pattern)?.length ?? 0);

  return {
    find: (words) => ranked((path) => words.split(' ').filter((word) => path.includes(word)).length),
    grep: (pattern) => matching(new RegExp(pattern, 'gi')),
    references: (name) => matching(new RegExp(`\\b${name}\\b`, 'g')),
    read: (path) => files.get(path),
  };
}

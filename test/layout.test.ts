import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

/** Imports point only down this list. */
const LAYERS = [
  'cli',
  'http',
  'service',
  'store',
  'formats',
  'web',
  'report',
  'evaluation',
  'fitting',
  'decision',
  'scoring',
  'statistics',
  'contract',
];

function mayImport(from, to) {
  if (from === to) return true;
  // The client stands beside the top, and shares only the code that decides.
  const first = from === 'client' ? LAYERS.indexOf('decision') : LAYERS.indexOf(from);
  return LAYERS.indexOf(to) >= first;
}

const folderOf = (path) => relative('src', path).split(sep)[0];

const imports = readdirSync('src', { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => join('src', file))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\(|import )'([^']+)'/g)].map(([, target]) => ({
      file,
      target,
    })),
  );

it('has a place in the layout for every folder', () => {
  expect(readdirSync('src').sort()).toEqual([...LAYERS, 'client'].sort());
});

it('has no import that points up the layout', () => {
  const own = imports.filter(({ target }) => target.startsWith('.'));
  expect(own.length).toBeGreaterThan(500);
  expect(
    own.filter(({ file, target }) => !mayImport(folderOf(file), folderOf(join(dirname(file), target)))),
  ).toEqual([]);
});

it('keeps I/O out of the folders that only compute, and SQL inside the store', () => {
  const pure = LAYERS.slice(LAYERS.indexOf('web'));
  const strays = imports.filter(({ file, target }) =>
    /^node:(?!util$)/.test(target)
      ? pure.includes(folderOf(file))
      : /^(drizzle-orm|postgres|@electric-sql)/.test(target) && folderOf(file) !== 'store',
  );
  expect(strays).toEqual([]);
});

// The run state and its parts, in `scoring`, name each other's types.
it('has no circle of imports outside scoring, even of types', () => {
  const withoutEnding = (file) => file.replace(/\.(tsx?|js)$/, '');
  let edges = imports
    .filter(({ file, target }) => target.startsWith('.') && folderOf(file) !== 'scoring')
    .map(({ file, target }) => [file, join(dirname(file), target)].map(withoutEnding));
  // An import of a file that imports nothing is in no circle. Once all those are gone, only circles are left.
  for (let before = Infinity; edges.length < before; ) {
    const [importers, imported] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
    before = edges.length;
    edges = edges.filter(([from, to]) => importers.has(to) && imported.has(from));
  }
  expect(edges).toEqual([]);
});

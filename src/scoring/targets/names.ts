import { caseless, lexicon, runTogether } from '../words.js';

export type Material = 'code' | 'declaration' | 'document' | 'data';

const EXTENSIONS = lexicon<Material>({
  code: `c cc cpp cxx m mm cs fs vb java kt kts scala groovy clj go rs zig nim swift dart js jsx mjs cjs ts tsx
    mts cts vue svelte py pyx ipynb rb php pl pm lua r jl ex exs erl hs ml elm sh bash ps1 sql f90 cu sol tf`,
  declaration: 'h hh hpp hxx pyi mli rbs idl proto d.ts',
  document: 'md mdx markdown rst adoc txt tex pdf doc docx',
  data: 'json jsonl yaml yml toml ini cfg conf xml csv tsv xlsx parquet html htm css scss log lock png jpg svg',
});

/** Files that stand for their folder: `billing/index.ts` is about billing. */
const FOLDER_FILES = new Set(['index', 'init', 'mod']);

/** The name of a file, page, table, symbol or record, in one spelling. */
export interface Name {
  /** From the outermost folder, host or schema to the thing itself, with slashes between. */
  path: string;
  /** What it is about: `memorymanager` for `src/memory_manager.cpp` and `MemoryManager` alike. */
  stem: string;
  extension: string;
  material: Material | undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** An address without the parts that leave the page the same. */
function pagePath(address: string): string {
  const [page = ''] = address.split(/#(?![/!])/, 1);
  const [location = '', query = ''] = page.split('?', 2);
  const parameters = query.split('&').filter((parameter) => parameter && !parameter.startsWith('utm_'));
  const path = decoded(location).replace(/^[a-z]+:\/\/(?:www\.)?/i, '');
  return parameters.length > 0 ? `${path}?${parameters.sort().join('&')}` : path;
}

/** Slashes only, with no drive, quotes, line number, `.` or `..`. */
function tidy(path: string): string {
  const segments: string[] = [];
  const bare = path
    .trim()
    .replace(/["'`[\]]/g, '')
    .replace(/^[a-z]:(?=[\\/])/, '')
    .replace(/(?<=\.[a-z]{1,5})(?::\d[\d:-]{0,20}|#l\d[\dl-]{0,20}|::[\w:]{1,200})$/, '');
  for (const segment of bare.split(/[\\/:#]/)) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

const UNTIDY = /[^a-z\d_./-]|^[./]|\/[./]|\/$/;

function extensionOf(path: string, start: number): string {
  const dot = path.lastIndexOf('.');
  if (dot <= start) return '';
  if (path.endsWith('.d.ts')) return 'd.ts';
  const ending = path.slice(dot + 1);
  // Without a folder, an unknown ending is more likely a table or a method, as in `public.users`.
  return EXTENSIONS.has(ending) || (start > 0 && /^[a-z]{1,6}$/.test(ending)) ? ending : '';
}

export function parseName(text: string): Name {
  let path = caseless(text.includes('://') ? pagePath(text) : text);
  if (UNTIDY.test(path)) path = tidy(path);
  let start = path.lastIndexOf('/') + 1;
  const extension = extensionOf(path, start);
  if (!extension && start === 0 && path.includes('.')) {
    path = path.replaceAll('.', '/');
    start = path.lastIndexOf('/') + 1;
  }
  let stem = runTogether(path.slice(start, extension ? -extension.length - 1 : undefined));
  if (start > 1 && FOLDER_FILES.has(stem)) {
    stem = runTogether(path.slice(path.lastIndexOf('/', start - 2) + 1, start - 1));
  }
  return { path, stem, extension, material: EXTENSIONS.get(extension) };
}

/** Whether one path is the other, seen from further out: `/repo/src/a.ts` and `src/a.ts`. */
export function samePlace(first: string, second: string): boolean {
  if (first.length < second.length) return samePlace(second, first);
  return first === second || (first.endsWith(second) && first[first.length - second.length - 1] === '/');
}

// Questions about a package, with answers from its type declarations, which the agent never sees.
import { seeded } from '../random.mjs';
import { readTree } from './tools.mjs';

const DECLARATION = /^export declare (?:abstract )?(?:class|function|const) (\w+)/gm;

export function wordsOf(name) {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** One question for each name that the package declares in one file only, in a random order. */
export function questionsAbout(root, seed) {
  const { random, pick, shuffled } = seeded(seed);
  const homes = new Map();
  for (const [path, text] of readTree(root, '.d.ts')) {
    for (const [, name] of text.matchAll(DECLARATION)) {
      homes.set(name, new Set(homes.get(name)).add(path.replace(/\.d\.ts$/, '.js')));
    }
  }

  /** Most people give the name. Some give it in words, and some of those forget a word or mix them up. */
  function asRemembered(name) {
    const words = wordsOf(name);
    const luck = random();
    if (luck < 0.6 || words.length < 3) return name;
    if (luck < 0.8) return words.join(' ');
    const slipped = pick(words);
    const others = words.filter((word) => word !== slipped);
    return (luck < 0.9 ? others : [...others, slipped]).join(' ');
  }

  return shuffled([...homes].filter(([, paths]) => paths.size === 1)).map(([name, [answer]]) => {
    const subject = asRemembered(name);
    return { task: name, goal: `Where is ${subject} defined?`, subject, answer };
  });
}

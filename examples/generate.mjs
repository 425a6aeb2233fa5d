// Writes runs.ndjson and answers.csv. Both are synthetic, and the same on every run.
import { writeFileSync } from 'node:fs';
import { seeded } from './random.mjs';

const { random, pick } = seeded(2026);

const FIRST_DAY = Date.UTC(2026, 8, 7);
const DAY = 86_400_000;
const NOUNS = [
  'Session',
  'Token',
  'Invoice',
  'Route',
  'Schema',
  'Upload',
  'Retry',
  'Metric',
  'Order',
  'Theme',
];
const ROLES = ['Store', 'Parser', 'Cache', 'Queue', 'Builder', 'Pool', 'Loader', 'Writer'];
const ELSEWHERE = [
  'src/main.ts',
  'src/util.ts',
  'src/config.ts',
  'CHANGELOG.md',
  'src/legacy.ts',
  'src/types.ts',
];

// Like many agents, this one has a fixed confidence for each tool, whatever the call was about.
const list = () => ({ tool: 'list_dir', target: 'src', confidence: 0.5 });
const read = (target) => ({ tool: 'read_file', target, confidence: 0.55 });
const search = (tool, args, hits, matches = hits.length) => ({
  tool,
  args,
  hits,
  matches,
  confidence: matches === 0 ? 0.1 : matches <= 3 ? 0.6 : 0.8,
});

/** The ways that a search goes: how often, how often it then ends well, and its calls. */
const COURSES = [
  {
    share: 0.36,
    accuracy: 0.96,
    calls: ({ name, file }) => [search('grep', name, [file]), read(file)],
  },
  {
    share: 0.3,
    accuracy: 0.97,
    calls: ({ name, file, other }) => [
      search('find', name, [file]),
      read(file),
      search('references', name, [other, file], 4),
      read(other),
    ],
  },
  {
    // A miss at first, then a search that works.
    share: 0.12,
    accuracy: 0.8,
    calls: ({ name, file }) => [
      list(),
      search('find', `${name}.js`, []),
      search('grep', name, [file]),
      read(file),
    ],
  },
  {
    // A word so common that the matches mean little.
    share: 0.12,
    accuracy: 0.25,
    calls: ({ role, other }) => [
      search('grep', role, [other], 150 + Math.floor(random() * 400)),
      read(other),
      read(pick(ELSEWHERE)),
    ],
  },
  {
    // Nothing found, and a guess.
    share: 0.1,
    accuracy: 0.1,
    calls: ({ name, other }) => [
      search('grep', `${name}Impl`, []),
      list(),
      read(other),
      read(pick(ELSEWHERE)),
    ],
  },
];

function course() {
  let left = random();
  for (const candidate of COURSES) {
    left -= candidate.share;
    if (left < 0) return candidate;
  }
  return COURSES[0];
}

function run(index) {
  const [noun, role] = [pick(NOUNS), pick(ROLES)];
  const name = noun + role;
  const { accuracy, calls } = course();
  const events = calls({ name, role, file: `src/${noun}-${role}.ts`.toLowerCase(), other: pick(ELSEWHERE) });
  if (random() < 0.25 && events.every(({ tool }) => tool !== 'list_dir')) events.unshift(list());
  const correct = random() < accuracy;
  return {
    agent: 'finder',
    id: `q${`${index + 1}`.padStart(3, '0')}`,
    at: new Date(FIRST_DAY + Math.floor((index + random()) * 12_000) * 1000).toISOString(),
    goal: pick([`Where is ${name} defined?`, `Find the class ${name}`, `Which file holds ${name}?`]),
    outcome: 'success',
    events,
    correct: random() < 0.96 ? correct : undefined,
  };
}

/** An overconfident forecaster: right about as often as the square of what it claims. */
function answer(index) {
  const confidence = pick([0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.85, 0.9, 0.9, 0.95, 0.95, 0.99]);
  const day = new Date(FIRST_DAY + Math.floor(index / 5) * DAY).toISOString().slice(0, 10);
  return [`a${index + 1}`, day, confidence, random() < confidence ** 2 ? 'yes' : 'no'].join(',');
}

function write(name, lines) {
  writeFileSync(new URL(name, import.meta.url), `${lines.join('\n')}\n`);
}

const runs = Array.from({ length: 320 }, (_, index) => JSON.stringify(run(index)));
const answers = Array.from({ length: 200 }, (_, index) => answer(index));
write('runs.ndjson', runs);
write('answers.csv', ['id,at,confidence,correct', ...answers]);

// Run from the project's root at a release, once the tests pass. It records the interface as it now
// stands, and a database of the newest schema. A database that is already recorded is never replaced.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { flagsOf } from './surface.mjs';

const data = mkdtempSync(join(tmpdir(), 'calibrant-release-'));
const service = spawn(process.execPath, [
  'dist/cli/main.js',
  'serve',
  '--port',
  '0',
  '--allow-keyless',
  '--data',
  data,
]);
const url = /http:\S+/.exec((await once(service.stdout, 'data'))[0])[0];

async function call(method, path, body) {
  const response = await fetch(url + path, { method, body: body && JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}`);
  return response.text();
}

async function recordDatabase(folder) {
  const runs = Array.from({ length: 90 }, (_, id) => ({
    id,
    version: 'v1',
    at: Date.UTC(2026, 0, 1 + id),
    correct: id % 5 > 0,
    events: [
      { tool: 'lookup', target: `ü${id}`, confidence: ((id * 37) % 50) / 100 + (id % 5 > 0 ? 0.4 : 0.1) },
    ],
  }));
  await call('PATCH', '/v1/agents/kept/settings', { maxFalseStop: 0.2, toolKinds: { lookup: 'read' } });
  await call('POST', '/v1/runs?agent=kept', runs);
  await call('POST', '/v1/events?agent=kept', { run: 1, tool: 'appended', metadata: { free: ['json'] } });
  await call('POST', '/v1/labels?agent=kept', [
    { run: 1, event: 1, correct: false, source: 'human', note: 'a note' },
    { run: 'waiting', correct: true },
  ]);
  await call('POST', '/v1/agents/kept/fit');
  await call('GET', '/v1/agents/kept/report');

  const answers = {};
  for (const view of ['settings', 'policies/1'])
    answers[view] = JSON.parse(await call('GET', `/v1/agents/kept/${view}`));
  const exported = await call('GET', '/v1/agents/kept/export');
  const calibrant = (...args) =>
    execFileSync(process.execPath, ['dist/cli/main.js', ...args, '--data', data], { encoding: 'utf8' });
  const key = calibrant('keys', 'create', '--scope', 'read', '--agent', 'kept').trim();
  const postgres = readFileSync(join(data, 'postgres/PG_VERSION'), 'utf8').trim();

  mkdirSync(folder);
  writeFileSync(join(folder, 'backup.ndjson'), calibrant('backup'));
  writeFileSync(join(folder, 'export.ndjson'), exported);
  writeFileSync(join(folder, 'expected.json'), `${JSON.stringify({ key, postgres, answers })}\n`);
  cpSync(join('migrations', migrations.at(-1)), join(folder, migrations.at(-1)));
}

const helpOf = (command) =>
  execFileSync(process.execPath, ['dist/cli/main.js', ...command, '--help'], { encoding: 'utf8' });

const migrations = readdirSync('migrations')
  .filter((file) => file.endsWith('.sql'))
  .sort();
try {
  writeFileSync('test/released/openapi.json', `${await call('GET', '/openapi.json')}\n`);
  writeFileSync('test/released/flags.txt', `${(await flagsOf(helpOf)).join('\n')}\n`);
  const folder = `test/released/schema-${migrations.length}`;
  if (!existsSync(folder)) await recordDatabase(folder);
} finally {
  service.kill();
  await once(service, 'exit');
  rmSync(data, { recursive: true });
}

import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { calibrant, spawnCalibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { labelledRuns, ndjson, parseNdjson } from '../support/runs.js';
import { agentPath, freePort, useService } from '../support/service.js';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

describe('the command, with a service', () => {
  const api = useService();
  const run = (...args) => calibrant([...args, '--url', api.url]);
  const json = async (...args) => JSON.parse((await run(...args, '--json')).stdout);

  it('goes from a file to certified thresholds, and analyze agrees without a service', async () => {
    const path = file('runs.ndjson.gz', gzipSync(ndjson(labelledRuns('finder', 200, { at: '2026-01-01' }))));
    expect(await run('import', path)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Imported 200 items'),
    });
    expect((await run('thresholds', 'finder')).stdout).toContain('certified');
    expect((await run('report', 'finder')).stdout).toContain('200 labelled');

    const offline = JSON.parse((await calibrant(['analyze', path, '--json', '--bins', '4'])).stdout);
    const [thresholds, report] = [
      await json('thresholds', 'finder'),
      await json('report', 'finder', '--bins', '4'),
    ];
    expect(offline.thresholds).toEqual({ ...thresholds, policy: 1 });
    for (const score of ['reported', 'evidence', 'probability']) {
      expect(offline.report.scores[score].brier).toBeCloseTo(report.scores[score].brier, 9);
    }
    expect(parseNdjson((await run('export', 'finder')).stdout)).toHaveLength(200);
  });

  it("exports each run's scores as its own page gives them", async () => {
    await api.post('/v1/runs?agent=scored', [
      { id: 'a', confidence: 0.9, events: [{ tool: 'grep', hits: ['x'] }] },
      { id: 'b' },
    ]);
    await api.post('/v1/labels', { agent: 'scored', run: 'waiting', correct: true });
    const expected = [];
    for (const id of ['a', 'b']) {
      const { scores, answer, findings } = (await api.get(agentPath('scored', `runs/${id}`))).assessment;
      expected.push({ id, scores, answer, findings });
    }
    expect(parseNdjson((await run('export', 'scored', '--scores')).stdout)).toEqual(expected);
  });

  it('imports a file of several batches twice without counting it twice, though its runs have no ids', async () => {
    const path = file('plain.json', JSON.stringify(Array(2_500).fill({ confidence: 0.5 }), null, 2));
    expect(await json('import', path, '--agent', 'twice')).toMatchObject({ accepted: 2_500, duplicates: 0 });
    expect(await json('import', path, '--agent', 'twice')).toMatchObject({ accepted: 0, duplicates: 2_500 });
  });

  it('imports events and labels too, names the bad lines, and exits with 1', async () => {
    const lines = [
      '{"run":"r","seq":1,"tool":"grep","confidence":0.8}',
      '{"run":"r","seq":2,"confidence":85}',
      'oops',
      `{"metadata":${'['.repeat(34)}${']'.repeat(34)}}`,
      '{"run":"r","correct":true}',
    ];
    const { code, stderr } = await spawnCalibrant([
      'import',
      file('mixed.jsonl', lines.join('\r\n')),
      '--agent',
      'mixed',
      '--url',
      api.url,
    ]);
    expect(code).toBe(1);
    expect(stderr).toContain('rejected: line 2: confidence: 85 is not between 0 and 1');
    expect(stderr).toContain('rejected: line 3: this is not valid JSON');
    expect(stderr).toContain('rejected: line 4: JSON may be at most 32 levels');
    expect(await api.get(agentPath('mixed', 'runs/r'))).toMatchObject({
      correct: true,
      events: [{ tool: 'grep' }],
    });
  });

  it.each([
    [['report', 'nobody'], 'there is no agent "nobody"'],
    [['report', 'finder', '--bins', 'many'], "'--bins <value>' argument 'many' is invalid"],
    [['import', file('unnamed.csv', 'id,confidence\n1,0.5\n')], 'give --agent NAME'],
  ])('answers %j with one clear line', async (args, message) => {
    expect(await run(...args)).toEqual({ code: 1, stdout: '', stderr: oneLineWith(message) });
  });
});

function oneLineWith(message) {
  return expect.toSatisfy((text) => /^error: .*\n$/.test(text) && text.includes(message), message);
}

describe('the command alone', () => {
  const data = ['--data', join(folder, 'unused')];

  it('reads standard input', async () => {
    const { stdout } = await spawnCalibrant(['analyze', '-', '--json'], {
      input: 'confidence,correct\n0.92,1\n1,0\n',
    });
    expect(JSON.parse(stdout).report.scores.reported.ece).toBeCloseTo(0.46, 9);
  });

  it.each([
    [['analyze', join(folder, 'missing.csv')], {}, 'there is no such file'],
    [['restore', folder, ...data], {}, 'it is a folder'],
    [['analyze', file('own.csv', 'correct\n1\n'), '--html', `${folder}/./own.csv`], {}, 'is an input'],
    [['analyze', file('empty.csv', '')], {}, 'the file is empty'],
    [
      ['analyze', file('cut.gz', gzipSync('{"id":1}\n'.repeat(99)).subarray(0, 20))],
      {},
      'gzip data is broken',
    ],
    [
      [
        'analyze',
        file('two.ndjson', ndjson([{ agent: 'a' }, { agent: 'b' }].map((run) => ({ ...run, id: 1 })))),
      ],
      {},
      '--agent: "a", "b"',
    ],
    [['serve', ...data, '--port', '99999'], {}, '--port'],
    [['serve', ...data], { CALIBRANT_RETENTION_DAYS: 'soon' }, 'CALIBRANT_RETENTION_DAYS'],
    [['serve', ...data], { CALIBRANT_LOG_LEVEL: 'loud' }, 'CALIBRANT_LOG_LEVEL'],
    [['serve'], { DATABASE_URL: 'mysql://me:secret@localhost/db' }, 'must look like postgres://'],
    [['serve', ...data, '--database-url', 'postgres://localhost/db'], {}, 'not both'],
    [['backup', '--data', folder], {}, 'there is no database in'],
    [['keys', 'list', ...data], {}, 'there is no database in'],
  ])('answers %j %j with one clear line', async (args, env, message) => {
    expect(await calibrant(args, { env })).toEqual({ code: 1, stdout: '', stderr: oneLineWith(message) });
  });

  it('ends with one clear line where it cannot keep data', async () => {
    expect(await spawnCalibrant(['serve', '--data', file('a-file', '')])).toEqual({
      code: 1,
      stdout: '',
      stderr: oneLineWith('cannot keep data in'),
    });
  });

  it('says so when nothing listens at the address, without showing a password', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    expect((await calibrant(['report', 'a', '--url', `http://${address}`])).stderr).toEqual(
      oneLineWith('cannot reach'),
    );
    const { stderr } = await spawnCalibrant([
      'serve',
      '--database-url',
      `postgres://me:secret@${address}/db`,
    ]);
    expect(stderr).toEqual(oneLineWith('cannot use the Postgres server'));
    expect(stderr).not.toContain('secret');
  });
});

it('names a link to nothing in a folder, and reads the rest', async () => {
  const logs = scratchFolder();
  onTestFinished(() => rmSync(logs, { recursive: true }));
  writeFileSync(join(logs, 'runs.jsonl'), '{"id": "a", "confidence": 0.5, "correct": true}\n');
  symlinkSync(join(logs, 'gone'), join(logs, 'latest.jsonl'));
  const { code, stderr } = await calibrant(['analyze', logs]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('latest.jsonl: it links to nothing')]);
});

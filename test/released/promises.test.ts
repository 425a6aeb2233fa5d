import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { policySchema } from '../../src/contract/policy.js';
import { openApiOf } from '../../src/http/openapi.js';
import { ROUTES } from '../../src/http/routes.js';
import { calibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aDatabase, aServiceOn } from '../support/fixtures.js';
import { parseNdjson } from '../support/runs.js';
import { agentPath, apiOf } from '../support/service.js';
import { breaksOf, flagsOf } from './surface.mjs';

const read = (...path) => readFileSync(join('test/released', ...path), 'utf8');

/** What has changed on purpose since the release. The changelog has a step for each one that the docs showed. */
const CHANGED = [
  /parameters\[query scorer\]/,
  /properties\/defaultRecovery\//,
  // What one fit hands to the next is the service's own affair.
  /properties\/lineage\/(properties\/|required\[\] = )(gatedPolicies|unstoppedFrom|unstoppedUntil)/,
  // A label's `source` is as optional as it was, and the document now says so plainly.
  /LabelWithOptionalSource|(Label|labels\/items)\/anyOf|properties\/source\/default/,
  /properties\/certifiedOn\/(properties\/at|required\[\] = at)/,
];

describe('a program written against a release keeps working', () => {
  const released = () => JSON.parse(read('openapi.json'));

  it('finds every route, field and type of the API', () => {
    const breaks = breaksOf(released(), JSON.parse(JSON.stringify(openApiOf(ROUTES))));
    expect(breaks.filter((fact) => !CHANGED.some((change) => change.test(fact)))).toEqual([]);
  });

  it.each([
    ['a removed route', true, ({ paths }) => delete paths['/v1/labels']],
    ['a removed parameter', true, ({ paths }) => paths['/v1/assess'].post.parameters.pop()],
    ['a removed field', true, ({ components }) => delete components.schemas.Event.properties.metadata],
    [
      'a changed type',
      true,
      ({ components }) => Object.assign(components.schemas.Receipt.properties.accepted, { type: 'string' }),
    ],
    ['a newly required field', true, ({ components }) => components.schemas.Run.required.push('goal')],
    [
      'a new field',
      false,
      ({ components }) => Object.assign(components.schemas.Receipt.properties, { more: { type: 'string' } }),
    ],
  ])('would take %s for a break: %s', (_what, breaks, change) => {
    const changed = released();
    change(changed);
    expect(breaksOf(released(), changed).length > 0).toBe(breaks);
  });

  it('finds every flag and variable, and --help explains each', async () => {
    const unexplained = [];
    const flags = await flagsOf(async (command) => {
      const { stdout: help } = await calibrant([...command, '--help']);
      unexplained.push(...(help.match(/^ {2}--[\w-]+( <\w+>)?$/gm) ?? []));
      return help;
    });
    expect(flags).toEqual(expect.arrayContaining(read('flags.txt').trim().split('\n')));
    expect(unexplained).toEqual([]);
  });

  it("still compiles against the client's types", () => {
    const strictly = [
      '--ignoreConfig',
      '--noEmit',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2023',
    ];
    const { status, stdout } = spawnSync('node_modules/.bin/tsc', [...strictly, 'test/released/client.ts'], {
      encoding: 'utf8',
    });
    expect([stdout, status]).toEqual(['', 0]);
  });
});

describe.each(readdirSync('test/released').filter((entry) => entry.startsWith('schema-')))(
  'data stored with %s',
  (folder) => {
    const { key, postgres, answers } = JSON.parse(read(folder, 'expected.json'));

    it.each(DATABASES)('opens whole on the %s database', async (kind) => {
      const { flags, location } = await aDatabase(kind);
      expect(
        (await calibrant(['restore', join('test/released', folder, 'backup.ndjson'), ...flags])).code,
      ).toBe(0);
      const api = apiOf((await aServiceOn(location)).url, key);

      expect(parseNdjson((await api.send('GET', agentPath('kept', 'export'))).text)).toEqual(
        parseNdjson(read(folder, 'export.ndjson')),
      );
      // It never set `defaultRecovery`, so it gets today's default.
      const expected = { ...answers, settings: { ...answers.settings, defaultRecovery: null } };
      for (const [view, answer] of Object.entries(expected))
        expect(await api.get(agentPath('kept', view))).toMatchObject(answer);
      expect(policySchema.safeParse(await api.get(agentPath('kept', 'policies/1'))).error).toBeUndefined();
      expect((await api.get(agentPath('kept', 'thresholds'))).gates.recovery.status).toBe('certified');
      // A model from an earlier scorer is fitted anew in the background.
      await expect
        .poll(() => api.get(agentPath('kept', 'report')), { timeout: 30_000 })
        .toMatchObject({
          labelled: 90,
          scores: { probability: { n: 90 } },
        });
    });

    it('has its migration unedited', () => {
      const migration = readdirSync(join('test/released', folder)).find((file) => file.endsWith('.sql'));
      expect(readFileSync(join('migrations', migration), 'utf8')).toBe(read(folder, migration));
    });

    it('is of the Postgres version that is embedded, since another could not open its folder', async () => {
      const { folder: data } = (await aDatabase('embedded')).location;
      expect(readFileSync(join(data, 'postgres/PG_VERSION'), 'utf8').trim()).toBe(postgres);
    });
  },
);

// What this machine has of the things that some tests need.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const programOf = (...names: string[]) =>
  [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const SERVER_URL = process.env.TEST_DATABASE_URL;
export const CHROMIUM =
  process.env.TEST_CHROMIUM ?? programOf('chromium', 'chromium-browser', 'google-chrome');
export const NGINX = programOf('nginx');
export const PGBOUNCER = programOf('pgbouncer');

export const NEEDS = {
  server: { met: SERVER_URL, what: 'a Postgres server in TEST_DATABASE_URL' },
  chromium: { met: CHROMIUM, what: 'Chromium on PATH or in TEST_CHROMIUM' },
  nginx: { met: NGINX, what: 'nginx on PATH' },
  pgbouncer: { met: PGBOUNCER, what: 'PgBouncer on PATH' },
  time: { met: process.env.TEST_LONG, what: 'TEST_LONG=1, since it only has power at length' },
};

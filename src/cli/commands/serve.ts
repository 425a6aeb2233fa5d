import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { z } from 'zod';
import { expected } from '../../contract/fields.js';
import { codeOf } from '../../contract/problem.js';
import { wholeNumberText } from '../../contract/queries.js';
import { type ListenOptions, listen } from '../../http/listen.js';
import type { Service } from '../../service/service.js';
import { startService } from '../../service/start.js';
import { createLog, LOG_LEVELS, type LogLevel } from '../../service/telemetry/log.js';
import { type DatabaseLocation, openDatabase } from '../../store/open.js';
import { addJudgeFlags, type JudgeFlags, judgeOptionsOf } from '../judge.js';
import { saveLocalKey, saveLocalService } from '../local-services.js';
import { addDatabaseFlags, locationOf, parsedBy, secretUrl, withVariable } from '../options.js';
import { print } from '../output.js';

type ServeFlags = ListenOptions &
  JudgeFlags & { logLevel: LogLevel; retentionDays?: number; alertWebhook?: string };

const DEFAULT_PORT = 8787;

/** Kubernetes sets CALIBRANT_PORT to the address of a service called "calibrant", which says nothing of our port. */
function readPort(text: string): number {
  const isServiceLink = text === process.env.CALIBRANT_PORT && text.startsWith('tcp://');
  return isServiceLink ? DEFAULT_PORT : parsedBy(wholeNumberText(0, 65_535))(text);
}

export function defineServe(command: Command): void {
  const options = [
    new Option('--port <port>', '0 picks a free one').default(DEFAULT_PORT).argParser(readPort),
    new Option('--host <address>', 'any but loopback needs a key')
      .default('127.0.0.1')
      .argParser(parsedBy(z.string().min(1, 'give an address such as 127.0.0.1'))),
    new Option('--allow-keyless [yes]', 'until a key exists, let anyone who can connect do anything')
      .preset('true')
      .argParser(parsedBy(z.stringbool(expected('true or false')))),
    new Option('--retention-days <days>', 'erase runs older than this (default: keep them)').argParser(
      parsedBy(wholeNumberText(1, 10_000)),
    ),
    new Option(
      '--alert-webhook <url>',
      'where to post each alert when it is raised and when it clears',
    ).argParser(secretUrl('--alert-webhook or CALIBRANT_ALERT_WEBHOOK')),
    new Option('--upload-timeout <seconds>', 'how long a request may take to arrive')
      .default(30)
      .argParser(parsedBy(wholeNumberText(1, 3_600))),
    new Option('--log-level <level>', 'JSON lines on stderr').choices(LOG_LEVELS).default('info'),
  ];
  for (const option of options) command.addOption(withVariable(option));
  addJudgeFlags(command);
  addDatabaseFlags(command).action((flags: ServeFlags) => serve(locationOf(command), flags));
}

async function serve(location: DatabaseLocation, flags: ServeFlags): Promise<void> {
  const judge = judgeOptionsOf(flags);
  const log = createLog(flags.logLevel);
  const database = await openDatabase(location, 'own');
  try {
    const service = await startService(database, log, { ...flags, judge });
    try {
      const { url, close } = await listen(service, flags);
      const stopped = Promise.race([
        once(process, 'SIGTERM'),
        once(process, 'SIGINT'),
        ...(database.ended ? [database.ended] : []),
      ]);
      saveLocalService(url, 'folder' in location ? realpathSync(location.folder) : undefined);
      const needsLocalKey = !flags.allowKeyless && !(await service.keyring.get()).inUse;
      await print(welcome(url, location, needsLocalKey ? shareLocalKey(service, url) : url));
      await stopped;
      log.info('stopping: requests in flight will finish');
      await close();
    } finally {
      await service.stop();
    }
  } finally {
    await database.close();
  }
}

/** Returns the link that signs a browser in, which works even where the file cannot be written. */
function shareLocalKey({ localKey, log }: Service, url: string): string {
  try {
    saveLocalKey(url, localKey.secret);
  } catch (error) {
    const advice = 'set XDG_STATE_HOME to a folder that you can write to, or run "calibrant keys create"';
    log.warn({ code: codeOf(error) }, `the local key cannot be saved for the command line: ${advice}`);
  }
  return `${url}/sign-in?code=${localKey.linkCode}`;
}

function welcome(url: string, location: DatabaseLocation, link: string): string {
  return `Calibrant is listening on ${url}
Data is kept ${'url' in location ? 'on the Postgres server' : `in ${location.folder}`}.

Post a labelled run, and pull the thresholds:
  curl ${url}/v1/runs -d '{"agent": "my-agent", "confidence": 0.8, "correct": true}'
  curl ${url}/v1/agents/my-agent/thresholds

To see the reports, open this in a browser:
  ${link}`;
}

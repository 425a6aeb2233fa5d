// Flags that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { z } from 'zod';
import { Problem } from '../contract/problem.js';
import type { Database } from '../store/database.js';
import type { DatabaseLocation, Purpose } from '../store/open.js';

/** Lets a variable stand for the flag, as CALIBRANT_LOG_LEVEL does for --log-level. */
export function withVariable(option: Option): Option {
  return option.env(`CALIBRANT_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

/** Reads a flag's value with a schema. Commander names the flag in the error. */
export function parsedBy<Value>(schema: z.ZodType<Value>): (text: string) => Value {
  return (text) => {
    const result = schema.safeParse(text);
    if (!result.success) throw new InvalidArgumentError(`${result.error.issues[0]?.message}.`);
    return result.data;
  };
}

/** Commander's own error would quote the URL, which may be a secret, as Slack's is. */
export function secretUrl(flag: string): (text: string) => string | undefined {
  return (text) => {
    const url = URL.parse(text);
    if (text === '' || (url && /^https?:$/.test(url.protocol) && url.username + url.password === ''))
      return url?.href;
    throw new Problem(400, `${flag} must be an http or https URL, with no user or password before its host`);
  };
}

/** A flag for each query parameter, so that a command and its route take the same words. */
export function addFlagsOf(command: Command, schema: z.ZodObject): Command {
  for (const [key, field] of Object.entries<z.ZodType>(schema.shape)) {
    const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    command.option(`--${flag} <value>`, field.description ?? '', (text) => {
      parsedBy(field)(text);
      return text;
    });
  }
  return command;
}

export type Query = Record<string, string | undefined>;

/** Those flags, as the route's query. */
export function queryOf(flags: Query, schema: z.ZodObject): Query {
  return Object.fromEntries(Object.keys(schema.shape).map((key) => [key, flags[key]]));
}

export type DatabaseFlags = { data?: string; databaseUrl?: string };

export function addDatabaseFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--data <folder>', 'where the embedded database lives (default: ".calibrant")').env(
        'CALIBRANT_DATA',
      ),
    )
    .addOption(new Option('--database-url <url>', 'a Postgres server to use instead').env('DATABASE_URL'));
}

/** A server comes first, unless only the folder was named on the command line. */
export function locationOf(command: Command): DatabaseLocation {
  const { data, databaseUrl } = command.opts<DatabaseFlags>();
  const typed = (flag: keyof DatabaseFlags): boolean => command.getOptionValueSource(flag) === 'cli';
  if (typed('data') && typed('databaseUrl'))
    throw new Problem(400, 'give --data or --database-url, not both');
  if (!databaseUrl || typed('data')) return { folder: data || '.calibrant' };
  if (/^postgres(ql)?:\/\//.test(databaseUrl)) return { url: databaseUrl };
  // Not quoted, since it may hold a password.
  throw new Problem(
    400,
    '--database-url or DATABASE_URL must look like postgres://user:password@host:5432/name',
  );
}

/** Opens the database that the command's flags name, for as long as the work takes. */
export async function withDatabase<Result>(
  command: Command,
  purpose: Purpose,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  // Loaded here, so that no other command waits for the drivers.
  const { openDatabase } = await import('../store/open.js');
  const database = await openDatabase(locationOf(command), purpose);
  return work(database).finally(database.close);
}

/** Commander would keep the last of two values, and drop the first in silence. */
export function refuseRepeatedFlags(command: Command): void {
  for (const option of command.options.filter(({ required }) => required)) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (text: string) => {
      const collects = Array.isArray(command.getOptionValue(option.attributeName()));
      first ??= text;
      if (text !== first && !collects)
        command.error(
          `error: ${option.long} takes one value, and was given twice: run the command once for each`,
        );
    });
  }
  // A script that starts the service often lets its caller override a flag.
  for (const inner of command.commands) if (inner.name() !== 'serve') refuseRepeatedFlags(inner);
}

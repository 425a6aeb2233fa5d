// Talks to a running service.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { z } from 'zod';
import { codeOf, Problem, type ProblemStatus } from '../contract/problem.js';
import { readLocalKey } from './local-services.js';
import { parsedBy, type Query } from './options.js';
import { note } from './output.js';

export type Remote = { url: string; key?: string };

export function urlOption(): Option {
  const url = z.url({ protocol: /^https?$/, error: 'give a URL such as http://127.0.0.1:8787' });
  return new Option('--url <url>', 'the service')
    .env('CALIBRANT_URL')
    .default('http://127.0.0.1:8787')
    .argParser(parsedBy(url));
}

export function addRemoteFlags(command: Command): Command {
  return command
    .addOption(urlOption())
    .addOption(new Option('--key <key>', 'an API key (default: the local key)').env('CALIBRANT_KEY'));
}

export function agentPath(agent: string, rest: string): string {
  return `/v1/agents/${encodeURIComponent(agent)}/${rest}`;
}

type Call = { method?: 'GET' | 'POST' | 'PATCH'; path: string; query?: Query; body?: string };

/** Any answer with a receipt or a result. A problem document becomes a `Problem`. */
export async function call(
  { url, key }: Remote,
  { method = 'GET', path, query = {}, body }: Call,
): Promise<Response> {
  const target = new URL(url.replace(/\/+$/, '') + path);
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) target.searchParams.set(name, value);
  const secret = key || readLocalKey(url);
  const headers = {
    'content-type': 'application/json',
    ...(secret && { authorization: `Bearer ${secret}` }),
  };

  const response = await fetch(target, { method, headers, body }).catch((error) => {
    const reason = codeOf(error) ?? 'no answer';
    throw new Problem(
      503,
      `cannot reach ${target.origin} (${reason}): start it with "calibrant serve", or give --url`,
    );
  });
  const type = response.headers.get('content-type') ?? '';
  if (/^application\/(json|x-ndjson)/.test(type) && (response.ok || response.status === 422)) return response;

  const status = (response.status >= 502 ? 503 : response.status) as ProblemStatus;
  if (!type.includes('problem+json'))
    throw new Problem(
      status,
      `${target.origin} answered ${response.status}, and not as Calibrant does: check --url`,
    );
  const { detail } = (await response.json()) as { detail: string };
  throw new Problem(
    status,
    status === 401 && !key
      ? 'this service needs a key: give --key or CALIBRANT_KEY, with one from "calibrant keys create" or "calibrant keys local"'
      : detail,
  );
}

export async function callForJson<Result>(remote: Remote, request: Call): Promise<Result> {
  const response = await call(remote, request);
  return (await response.json().catch(() => {
    throw new Problem(503, 'the connection to the service broke: try again');
  })) as Result;
}

const RETRY_SECONDS = [1, 1, 2, 4, 8, 15, 30];

/** Rides out overload or a restart. Only for work that is safe to send twice. */
export async function withRetry<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Problem && [429, 503].includes(error.status))) throw error;
      note(`the service is busy or away; trying again in ${seconds} s`);
      await sleep(seconds * 1000);
    }
  }
  return attempt();
}

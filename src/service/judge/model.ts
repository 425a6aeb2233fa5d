// A model behind a Chat Completions API, and how long to leave it alone after it has failed.

import type { APIError } from 'openai';
import { z } from 'zod';
import { codeOf, quoted } from '../../contract/problem.js';
import { type Judgement, shortReason } from '../../contract/run.js';
import { jsonIn } from '../../contract/text.js';
import type { Prompt } from './prompt.js';

export type JudgeOptions = {
  url: string;
  model: string;
  key: string | undefined;
  callsPerDay: number;
  timeout: number;
};

export type Opinion = Pick<Judgement, 'score' | 'reason'>;

/** Whose fault it is: the `setup` needs the operator, an `outage` may pass, and another `prompt` may do better. */
export type Failure = { fault: 'setup' | 'outage' | 'prompt'; message: string };

export type Model = {
  name: string;
  ask(prompt: Prompt, signal?: AbortSignal): Promise<Opinion | Failure>;
  calls: number;
  tokens: number;
  /** In a row. */
  failures: number;
  restUntil: number;
};

/** Of one prompt, before it is given up. */
export const MOST_TRIES = 3;

export const CALLS_AT_ONCE = 4;

const LONGEST_REST_SECONDS = 600;

const REPLY_FORMAT = {
  type: 'json_schema',
  json_schema: {
    name: 'judgement',
    strict: true,
    schema: z.toJSONSchema(z.object({ reason: z.string(), score: z.int().min(0).max(100) }), {
      target: 'openapi-3.0',
    }),
  },
} as const;

export async function connect(
  { url, model: name, key }: JudgeOptions,
  timeoutSeconds: number,
): Promise<Model> {
  // Loaded here, so that nobody without a judge waits for it.
  const { OpenAI } = await import('openai');
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const client = new OpenAI({
    baseURL: url,
    apiKey: 'unused',
    maxRetries: 0,
    logLevel: 'off',
    // The library's own headers would carry OPENAI_ variables to whatever server this is.
    fetch: (address, request) => fetch(address, { ...request, headers, redirect: 'error' }),
  });
  let takesFormat = true;

  async function ask({ system, user }: Prompt, stopping?: AbortSignal): Promise<Opinion | Failure> {
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    const messages = [
      { role: 'system' as const, content: system },
      { role: 'user' as const, content: user },
    ];
    model.calls++;
    try {
      // No temperature or limit on tokens, which reasoning models refuse.
      const { choices, usage } = await client.chat.completions.create(
        { model: name, messages, ...(takesFormat && { response_format: REPLY_FORMAT }) },
        { signal: AbortSignal.any(stopping ? [stopping, timeout] : [timeout]) },
      );
      model.tokens += Number(usage?.total_tokens) || 0;
      const opinion = opinionIn(`${choices?.[0]?.message?.content}`);
      if (!opinion)
        return failed({
          fault: 'prompt',
          message: 'the judge replied with no "score" from 0 to 100: try a stronger --judge-model',
        });
      Object.assign(model, { failures: 0, restUntil: 0 });
      return opinion;
    } catch (caught) {
      const error = caught as APIError;
      if (timeout.aborted)
        return failed({
          fault: 'outage',
          message: `the judge gave no reply in ${timeoutSeconds} s: try a longer --judge-timeout`,
        });
      if (/response.format|json.schema/i.test(error.message)) takesFormat = false;
      return failed(failureOf(error, name), Number(error.headers?.get('retry-after')));
    }
  }

  function failed(failure: Failure, retryAfter = 0): Failure {
    const seconds = Math.min(LONGEST_REST_SECONDS, retryAfter || 2 ** model.failures / 4);
    model.failures++;
    model.restUntil = Date.now() + seconds * 1000;
    return failure;
  }

  const model: Model = { name, ask, calls: 0, tokens: 0, failures: 0, restUntil: 0 };
  return model;
}

const replySchema = z.object({
  reason: z.string().transform(shortReason).optional().catch(undefined),
  score: z.union([z.number(), z.string().trim().min(1).transform(Number)]).pipe(z.number().min(0).max(100)),
});

/** Models think aloud first, wrap their JSON in prose, and now and then give a share for a score. */
function opinionIn(content: string): Opinion | undefined {
  const reply = content.split('</think>').at(-1) ?? '';
  const { data } = replySchema.safeParse(jsonIn(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1)));
  return data && { ...data, score: data.score < 1 ? data.score : data.score / 100 };
}

/** Never in the server's own words, which may quote the key or the run. */
function failureOf({ status, message, cause }: APIError, model: string): Failure {
  if (status === undefined)
    return {
      fault: 'outage',
      message: `the judge cannot be reached (${codeOf(cause) ?? 'no reply'}): check --judge-url`,
    };
  const failure = (fault: Failure['fault'], why: string): Failure => ({
    fault,
    message: `the judge answered ${status}: ${why}`,
  });
  if (status === 401 || status === 403) return failure('setup', 'check the key in CALIBRANT_JUDGE_KEY');
  if (status === 402 || status === 429) return failure('outage', 'its rate limit or its quota is used up');
  if (status === 408 || status >= 500) return failure('outage', 'it is down or overloaded');
  if (status === 413 || /context|too long|tokens/i.test(message))
    return failure('prompt', 'the run is longer than the model can read');
  if (status === 404 || status === 405 || /invalid model|model.*(not found|not exist)/i.test(message))
    return failure(
      'setup',
      `check that --judge-url is the API's base, such as https://api.openai.com/v1, and that it has the model ${quoted(model)}`,
    );
  return failure('prompt', 'it refused the request');
}

// A Chat Completions server on loopback. It scores a run by the "score=N" in its prompt, and keeps every request.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const scoreIn = (prompt) => Number([...prompt.matchAll(/score=(\d+)/g)].at(-1)?.[1] ?? 90);

/** Set `reply` to misbehave: it gives the content, `{ status, headers, error }`, or a promise of either. */
export async function startJudge() {
  const judge = {
    requests: [],
    reply: (prompt) => JSON.stringify({ reason: `It deserves ${scoreIn(prompt)}.`, score: scoreIn(prompt) }),
    flags: [],
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const prompt = body.messages.at(-1).content;
    judge.requests.push({ url: request.url, headers: request.headers, body, prompt });
    const reply = await judge.reply(prompt, body);
    const { status = 200, headers, error } = typeof reply === 'string' ? {} : reply;
    const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: reply } }];
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(
        JSON.stringify(
          status === 200 ? { choices, usage: { total_tokens: 100 } } : { error: { message: error } },
        ),
      );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  judge.flags = ['--judge-url', `http://127.0.0.1:${server.address().port}/v1`, '--judge-model', 'stand-in'];
  return judge;
}

/** One that stops when the test ends. */
export async function useJudge() {
  const judge = await startJudge();
  onTestFinished(judge.stop);
  return judge;
}

// The judge is a stand-in that answers at once, so what is timed is the service's own part.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { median } from 'simple-statistics';
import { runsFor } from '../data.mjs';
import { settle, train } from '../load.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { freshDatabase, startService } from '../processes.mjs';

const DECISIONS = 100;
const REPLY = JSON.stringify({
  choices: [
    { finish_reason: 'stop', message: { role: 'assistant', content: '{"reason":"Sound.","score":90}' } },
  ],
});

export default async function judge() {
  let asked = 0;
  const model = createServer(async (request, response) => {
    await request.toArray();
    if (request.url.endsWith('/completions')) asked++;
    response.writeHead(200, { 'content-type': 'application/json' }).end(REPLY);
  }).listen(0, '127.0.0.1');
  await once(model, 'listening');
  const url = `http://127.0.0.1:${model.address().port}/v1`;
  const { flags } = await freshDatabase('server');
  const service = await startService({
    flags: [...flags, '--judge-url', url, '--judge-model', 'stand-in', '--judge-calls-per-day', '100000'],
  });
  await service.call('PATCH', '/v1/agents/bench/settings', { judgeShare: 0 });
  await train(service, 'bench');
  await settle(service, 'bench');

  const runs = runsFor('bench', Number.POSITIVE_INFINITY, 10_000);
  const millisecondsOf = (ask) => async () => {
    const times = [];
    while (times.length < DECISIONS) {
      const { correct: _, ...run } = runs.next().value;
      times.push(1000 * (await seconds(() => ask({ ...run, result: `It is in ${run.id}.` }))));
    }
    return median(times);
  };
  const plain = millisecondsOf((run) => service.call('POST', '/v1/assess', run));
  const judged = millisecondsOf((run) => service.call('POST', '/v1/assess?judge=true', run));
  const modelAlone = millisecondsOf(async (run) =>
    (await fetch(url, { method: 'POST', body: JSON.stringify(run) })).json(),
  );
  const pairs = await alternate(async () => (await judged()) - (await modelAlone()), plain);
  if (asked < pairs.length * DECISIONS) throw new Error(`the judge was asked only ${asked} times`);
  printRow({ work: 'A judged decision less the call to the model, against a plain one', unit: 'ms', pairs });
  await service.stop();
  model.close().closeAllConnections();
}

// A user's program, compiled and run against the installed package: from a first run to a certified threshold.
import assert from 'node:assert/strict';
import { type Assessment, connect } from 'calibrant/client';

const client = await connect({ agent: 'installed', onError: assert.fail });
for (let index = 0; index < 60; index++) {
  const run = client.start({ goal: `Where is symbol${index}?`, gated: false });
  run.record({ tool: 'grep', hits: [`symbol${index}.ts`], confidence: 0.3 + index / 100 });
  const answer: Assessment['answer'] = run.answer();
  assert.ok(answer);
  run.finish();
  run.label(index >= 10);
}
assert.ok(await client.flush());

const url = `${process.env.CALIBRANT_URL}`;
const headers = { authorization: `Bearer ${process.env.ADMIN_KEY}` };
assert.equal((await fetch(`${url}/v1/agents/installed/fit`, { method: 'POST', headers })).status, 200);
await client.refresh();
assert.equal(client.thresholds().gates.recovery.status, 'certified');
assert.match(await (await fetch(`${url}/agents/installed`, { headers })).text(), /<svg/);
await client.close();

// @ts-expect-error Had the types not been found, everything would be `any` and this would compile.
export const misuse = () => client.start().record({ status: 'fine' });

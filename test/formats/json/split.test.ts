import { expect, test } from 'vitest';
import { splitJson } from '../../../src/formats/json/split.js';
import { pacer } from '../../../src/service/pace.js';

async function split(text) {
  const { outline, whole } = await splitJson(Buffer.from(text), 2, pacer());
  return { outline, items: outline.list?.map?.(whole) };
}

const ITEMS = [{ list: [1, [{}]] }, 'a "list": [ {} ], \\', [{}], 7, { é: '北京'.repeat(50_000) }, null];

test.each([0, 2])('the objects come out whole, and the rest stays, at an indent of %i', async (indent) => {
  const others = { 'a "list': [1], after: { list: [{ deeper: 2 }] } };
  const { outline, items } = await split(JSON.stringify({ first: 1, list: ITEMS, ...others }, null, indent));
  expect([outline, items]).toMatchObject([{ first: 1, ...others }, ITEMS]);
  expect(JSON.stringify(outline)).not.toContain('北京');
});

test.each(['{"list": [ ]}', '{"list": {"a": {}}}', '[["list"]]', '3'])('%s has no items', async (text) => {
  expect((await split(text)).outline).toEqual(JSON.parse(text));
});

test.each([
  '{"list": [{},]}',
  '{"list": [,{}]}',
  '{"list": [{} {}]}',
  '{"list": [{}}',
  '{"list": [{]]}',
  '{"list": [{"a]}',
])('%s stays faulty', (text) => expect(split(text)).rejects.toThrow('not valid JSON'));

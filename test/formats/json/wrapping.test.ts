import { expect, it } from 'vitest';
import { read } from '../csv/support.js';

const itemsOf = async (file) => (await read(file, {}, 100)).items;

it.each([2, 500])('reads %i items of JSON below comments and inside a code fence', async (count) => {
  const lines = Array.from({ length: count }, (_, id) => JSON.stringify({ id }));
  const expected = lines.map((_, id) => ({ value: { id }, line: id + 3 }));
  expect(await itemsOf(`// exported\r\n# today\r\n${lines.join('\r\n')}`)).toEqual(expected);
  expect(await itemsOf(`\`\`\`json\n[\n${lines.join(',\n')}\n]\n\`\`\`\n`)).toEqual(expected);
});

it('still reads a table whose first heading is #', async () => {
  expect(await itemsOf('#,id,correct\n1,a,yes\n')).toEqual([{ value: { id: 'a', correct: true }, line: 2 }]);
});

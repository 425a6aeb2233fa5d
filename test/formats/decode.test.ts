import { expect, it } from 'vitest';
import { readItemsBody } from '../../src/formats/body.js';
import { fileOptionsSchema } from '../../src/formats/options.js';
import { read } from './files/support.js';

const table = (goal, rows = 0) => `correct;goal\n${'1;plain\n'.repeat(rows)}1;${goal}`;
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

it.each([
  ['UTF-8', Buffer.from(table('café')), 'café'],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${table('café')}`), 'café'],
  ['UTF-8 that declares otherwise', Buffer.from(table('<meta charset=gbk>é')), '<meta charset=gbk>é'],
  ['UTF-16', utf16(table('判定')), '判定'],
  ['big-endian UTF-16', utf16(table('判定')).swap16(), '判定'],
  ['Windows-1252 that ends in an accent', Buffer.from(table('café'), 'latin1'), 'café'],
  ['Windows-1252 with its own signs', Buffer.from(table('\x93\x80'), 'latin1'), '“€'],
  ['UTF-8 whose only accent is far down', Buffer.from(table('Müller', 9_000)), 'Müller'],
  ['Windows-1252 whose only accent is far down', Buffer.from(table('Müller', 9_000), 'latin1'), 'Müller'],
  ['a named encoding', Buffer.from(table('\x82\xa0'), 'latin1'), 'あ', 'shift_jis'],
  ['UTF-16 without a mark, by name', Buffer.from(table('é'), 'utf16le'), 'é', 'utf-16le'],
])('reads %s, in a file and in a post', async (_, bytes, goal, encoding?) => {
  expect((await read(bytes, { encoding })).runs.at(-1).goal).toBe(goal);
  expect((await readItemsBody(bytes, 'text/csv', { encoding }, () => {})).at(-1).value.goal).toBe(goal);
});

const withStrayByte = (before, after) =>
  Buffer.concat([Buffer.from(before), Buffer.of(0xe6), Buffer.from(after)]);

it('lets a stray byte in JSON harm only itself, and says so', async () => {
  const bytes = withStrayByte('{"correct":true,"goal":"Où"}\n{"correct":true,"goal":"cut ', '"}\n');
  const file = await read(bytes);
  const warnings = [];
  const items = await readItemsBody(bytes, '', {}, (warning) => warnings.push(warning));
  for (const runs of [file.runs, items.map(({ value }) => value)])
    expect(runs.map(({ goal }) => goal)).toEqual(['Où', 'cut \uFFFD']);
  for (const said of [file.warnings, warnings]) expect(`${said}`).toContain('not UTF-8');
});

it('refuses a table with a stray byte, until it is told the encoding', async () => {
  const bytes = withStrayByte(`${table('Où')}\n0;cut `, '\n1;and so on\n');
  await expect(read(bytes)).rejects.toThrow(/partly UTF-8/);
  expect((await read(bytes, { encoding: 'utf-8' })).runs[0].goal).toBe('Où');
});

it.each([
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /save the sheet as CSV/],
  [Buffer.from(table('a'), 'utf16le'), /save it as UTF-8/],
])('names the cause where bytes are not text', (bytes, message) =>
  expect(read(bytes)).rejects.toThrow(message),
);

it('refuses an encoding that does not exist', () => {
  expect(fileOptionsSchema.safeParse({ encoding: 'klingon' }).error.message).toContain('shift_jis');
});

import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { startAndEnd } from '../../src/contract/text.js';
import { maskJson, maskText } from '../../src/formats/masking/mask.js';
import { HEX as hex, K, ORDINARY, P, SECRETS, W } from './spellings.js';

const mask = (value) => maskJson(value, ['credentials']);
const secretsIn = (value) => [P, K, hex, W].filter((secret) => JSON.stringify(value).includes(secret));

it.each(SECRETS.map((value) => [value]))('masks %j, also inside JSON text, and only once', (value) => {
  const inText = mask(JSON.stringify(value));
  const inTextInText = mask(JSON.stringify(JSON.stringify(value)));
  expect(secretsIn([mask(value), JSON.parse(inText), JSON.parse(inTextInText)])).toEqual([]);
  expect(mask(mask(value))).toEqual(mask(value));
});

it.each(ORDINARY.map((value) => [value]))('leaves %j as it is', (value) => {
  expect([mask(value), mask(JSON.stringify(value))]).toEqual([value, JSON.stringify(value)]);
});

it.each([
  [`db:\n  password: ${P} # old\n  port: 5432`, 'db:\n  password: [password] # old\n  port: 5432'],
  [`?user=app&password=${P}&ssl=true`, '?user=app&password=[password]&ssl=true'],
  [`postgres://app:a@${P}@db/x?to=a@b.test`, 'postgres://app:[password]@db/x?to=a@b.test'],
  [`Cookie: id=${P}; theme=dark`, 'Cookie: id=[password]; theme=dark'],
  [{ cookies: [{ name: 'id', value: P }] }, { cookies: [{ name: 'id', value: '[password]' }] }],
  [
    { password: 123456, port: 5432 },
    { password: '[password]', port: 5432 },
  ],
])('keeps what stands round the secret in %j', (value, masked) => {
  expect(mask(value)).toEqual(masked);
});

it('hashes nothing that could be guessed', () => {
  const basic = Buffer.from(`administrator:${P}`).toString('base64');
  for (const text of [`API_KEY=${P}`, `token: ${P}`, `password=${K}`, `Authorization: Basic ${basic}`])
    expect(mask(text)).toMatch(/[ =]\[password\]$/);
});

it('takes an encoded file of any length for no key', () => {
  const file = `-sk-${randomBytes(9e6).toString('hex')}`;
  expect(mask(file) === file).toBe(true);
});

it('masks a private key, also after a client has cut out its middle', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const cut = startAndEnd(`${'.'.repeat(1700)}${pem}${'.'.repeat(1700)}`);
  for (const text of [pem, JSON.stringify({ pem }), cut]) expect(mask(text)).not.toMatch(/[A-Za-z0-9+/]{20}/);
});

it('knows a credential by the key that holds it, and masks keys too', () => {
  const value = { headers: { 'X-Api-Key': hex, etag: hex }, password: 'hunter2', [`ghp_${K}`]: [1] };
  expect(JSON.stringify(maskJson(value, ['credentials'])).replace(/:\w{12}\]/g, ']')).toBe(
    `{"headers":{"X-Api-Key":"[credential]","etag":"${hex}"},"password":"[password]","[credential]":[1]}`,
  );
  expect(maskJson(value, [])).toBe(value);
});

it('gives equal addresses equal masks, and others other ones', () => {
  const text = JSON.stringify('ann@example.com\nAnn@Example.com\nzoë@example.com');
  const [first, second, third] = JSON.parse(maskText(text, ['email'])).split('\n');
  expect([first, third]).toEqual([second, expect.stringMatching(/^\[email:\w+\]$/)]);
  expect(third).not.toBe(first);
  expect(mask(text)).toBe(text);
});

it.each([
  'a',
  'sk-',
  'eyJ-',
  'pw=a ',
  'key=',
  'curl -u ',
  '漢字',
  '://a:',
  'a@',
  '\\',
  'bearer ',
  'password="',
  '…AAAA',
  '-----BEGIN PRIVATE KEY-----',
  'key\\\\',
])('gets through a megabyte of %j', (piece) => {
  const text = `token @ ${piece.repeat(1e6 / piece.length)}`;
  expect(maskText(text, ['credentials', 'email'])).toContain('token');
});

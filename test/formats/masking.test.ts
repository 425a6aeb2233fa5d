import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { startAndEnd } from '../../src/contract/text.js';
import { maskJson, maskText } from '../../src/formats/masking.js';

// Made here, so that no scanner takes this file for a leak.
const random = (length) =>
  createHash('sha512').update('seed').digest('base64').replace(/\W/g, 'x').slice(0, length);
const mask = (text) => maskText(text, ['credentials']);
const secret = random(36);
const hex = createHash('md5').update('seed').digest('hex');

it.each([
  ...[
    'sk-',
    'sk-proj-',
    'sk-ant-api03-',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-123-',
    'AIza',
    'hf_',
    'sk_live_',
    'gsk_',
  ].map((prefix) => [`use ${prefix}${secret}, please`, secret]),
  [`AKIA${secret.slice(0, 16).toUpperCase()}`, secret.slice(0, 16).toUpperCase()],
  [`aws_secret_access_key = ${secret}/a+b`, secret],
  [`curl -H 'Authorization: Bearer ${secret}'`, secret],
  [`Authorization: Basic ${secret}==`, secret],
  [`api-key: ${hex}`, hex],
  [`https://example.com/?access_token=${secret}&page=2`, secret],
  [`eyJhbGciOiJIUzI1NiJ9.${secret}.${secret}`, secret],
  [`keys:\nghp_${secret}`, secret],
  ['postgres://app:hunter2@db.example.com/shop', 'hunter2'],
  ['redis://:p@ssw0rd@cache:6379', 'ssw0rd'],
  ['jdbc:mysql://db/shop?user=app&password=hunter2', 'hunter2'],
  ['PGPASSWORD=hunter2 psql', 'hunter2'],
  ['{"user": "ann", "password": "hunter2"}', 'hunter2'],
])('masks %s, also inside JSON text, and only once', (text, hidden) => {
  expect(mask(text)).not.toContain(hidden);
  expect(JSON.parse(mask(JSON.stringify(text)))).toBe(mask(text));
  expect(mask(mask(text))).toBe(mask(text));
});

it.each([
  `commit ${createHash('sha1').update('seed').digest('hex')} and ${hex}`,
  '0b9c7a52-6f0e-4d0a-9c55-2f4d7e1a8b33',
  `call_${secret} toolu_${secret} chatcmpl-${secret}`,
  `task-runner-configuration-file disk-${secret} sk-learn-2024-annual-report`,
  'Send a bearer token, as in Authorization: Bearer YOUR_API_KEY_HERE',
  'connect(password=password, api_key=settings.apiKey); secret = load_secret_value()',
  'https://example.com:8080/@ann git@example.com:org/repo.git',
  'print("Enter your password: ", name, "again")',
])('leaves %s as it is', (text) => {
  expect(mask(text)).toBe(text);
});

it('masks a private key, also after a client has cut out its middle', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const cut = startAndEnd(`${'.'.repeat(1700)}${pem}${'.'.repeat(1700)}`);
  for (const text of [pem, JSON.stringify({ pem }), cut]) expect(mask(text)).not.toMatch(/[A-Za-z0-9+/]{20}/);
});

it('knows a credential by the key that holds it, and masks keys too', () => {
  const value = { headers: { 'X-Api-Key': hex, etag: hex }, password: 'hunter2', [`ghp_${secret}`]: [1] };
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
  'eyJ',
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

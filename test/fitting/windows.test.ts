import { expect, it } from 'vitest';

const runsOf = (count, length) => Array.from({ length: count }, (_, id) => ({ id, events: { length } }));

it.each([
  ['all of a few runs', 50, 10, 50],
  ['the newest 20,000 short runs', 25_000, 1, 20_000],
  ['as many as hold 300,000 events', 5_000, 100, 3_000],
  ['100 runs however long they are', 150, 20_000, 100],
])('reads %s', (_what, count, length, kept) => {
  const window = inWindow(runsOf(count, length));
  expect([window.length, window[0].id]).toEqual([kept, count - kept]);
});

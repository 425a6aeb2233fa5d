// The words and numbers that a run's tools returned, as a Bloom filter: its size is fixed however long the run.

import type { RunEvent } from '../../contract/run.js';
import { sizeOf } from '../calls/arguments.js';
import { forEachToken } from './tokens.js';

/** Outputs wait in `unread` until an answer is checked against them or they outgrow the filter. A short run without an answer never reads them. */
export type Returned = { bits: Uint8Array | undefined; unread: unknown[]; unreadSize: number };

/** Each token sets two of 2^15 bits. After 5,000 different tokens, 7% of unseen ones pass for seen. */
const INDEX_BITS = 15;
const BYTES = 2 ** INDEX_BITS / 8;
const MULTIPLIERS = [0x9e3779b1, 0x85ebca6b] as const;

const MOST_UNREAD = 32;

/** No answer draws on what lies further down a list. */
const MOST_HITS = 50;

function indexOf(token: number, multiplier: number): number {
  return Math.imul(token, multiplier) >>> (32 - INDEX_BITS);
}

function setBit(bits: Uint8Array, index: number): void {
  bits[index >> 3] = (bits[index >> 3] ?? 0) | (1 << (index & 7));
}

function addValue(bits: Uint8Array, value: unknown): void {
  if (value === undefined || value === null) return;
  if (typeof value === 'object') {
    for (const item of Object.values(value)) addValue(bits, item);
    return;
  }
  forEachToken(String(value), (token) => {
    setBit(bits, indexOf(token, MULTIPLIERS[0]));
    setBit(bits, indexOf(token, MULTIPLIERS[1]));
  });
}

export function startReturned(): Returned {
  return { bits: undefined, unread: [], unreadSize: 0 };
}

function readUnread(returned: Returned): void {
  if (returned.unread.length === 0) return;
  returned.bits ??= new Uint8Array(BYTES);
  addValue(returned.bits, returned.unread.splice(0));
  returned.unreadSize = 0;
}

function note(returned: Returned, value: unknown): void {
  const size = sizeOf(value);
  if (size === 0) return;
  returned.unread.push(value);
  returned.unreadSize += size;
  if (returned.unreadSize > BYTES || returned.unread.length > MOST_UNREAD) readUnread(returned);
}

export function noteReturned(returned: Returned, { output, hits }: RunEvent): void {
  note(returned, output);
  note(returned, hits?.slice(0, MOST_HITS));
}

export function wasReturned(returned: Returned, token: number): boolean {
  readUnread(returned);
  return MULTIPLIERS.every((multiplier) => {
    const index = indexOf(token, multiplier);
    return ((returned.bits?.[index >> 3] ?? 0) & (1 << (index & 7))) !== 0;
  });
}

// Readies a reader's value for its schema, in place, since a copy would cost as much as validating.
import { z } from 'zod';
import { readSignals } from '../contract/signals.js';
import { quoted } from '../contract/text.js';
import { isObject } from './json/object.js';
import type { Warn } from './raw-item.js';

const LONG_LIST = 1_000;

/** Drops nulls, which mean "absent", fills in the agent, and warns of the fields that will be ignored. */
export function prepare({ shape }: z.ZodObject, value: unknown, warn: Warn, agent?: string): void {
  if (!isObject(value)) return;
  for (const field in value) {
    const given = value[field];
    if (!Object.hasOwn(shape, field)) warn(`unknown field ${quoted(field)} was ignored`);
    else if (given === undefined || (given === null && field !== 'correct')) delete value[field];
    else if (field === 'signals') {
      value.signals = readSignals(given, warn);
      if (value.signals === undefined) delete value.signals;
    } else if (Array.isArray(given) && given.length > LONG_LIST)
      value[field] = upToFirstFault(shape[field], given);
  }
  if (agent !== undefined) value.agent ??= agent;
}

/** Zod describes every fault in a list, and a million of them would exhaust memory. */
function upToFirstFault(schema: z.ZodType, list: unknown[]): unknown[] {
  const fault = z.validate(schema, list as unknown)
    ? -1
    : list.findIndex((entry) => !z.validate(schema, [entry]));
  return fault < 0 ? list : list.slice(0, fault + 1);
}

import { test } from 'vitest';
import { needing } from './needs.js';

/** A count for a test whose short form can still fail. Under TEST_LONG it looks further, or measures a rate. */
export const trials = (short: number, long: number): number => (process.env.TEST_LONG ? long : short);

/** A simulation, of agents or of faults, that can show a broken promise only at length. It runs under TEST_LONG. */
export const simulation = needing('time', test);

import { test } from 'vitest';
import { needing } from './needs.js';

/** How often to repeat a simulation whose short form can still fail. Under TEST_LONG it measures a rate. */
export const trials = (short: number, long: number): number => (process.env.TEST_LONG ? long : short);

/** A simulation that has the power to show a broken promise only at length. It runs under TEST_LONG. */
export const simulation = needing('time', test);

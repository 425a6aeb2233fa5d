/** How often to repeat a simulation: enough to catch a gross fault, or under TEST_LONG enough to measure a rate. */
export const trials = (short: number, long: number): number => (process.env.TEST_LONG ? long : short);

/** The most that one fit reads, counted from the newest labelled run back. It bounds time and memory. */
export const FIT_WINDOW = { runs: 20_000, events: 300_000 } as const;

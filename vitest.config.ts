import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests mostly wait for the processes that they start, so two at a time pays even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    globalSetup: 'test/support/setup.ts',
    // Generous, because a timeout here means a hang: speed is measured in bench/, never in tests.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

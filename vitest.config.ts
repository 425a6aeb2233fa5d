import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** It replaces a module, which works only in a process that has not loaded it yet. */
const MOCKS_A_MODULE = 'test/store/embedded.test.ts';

const common = {
  // Generous, because a timeout here means a hang: speed is measured in bench/, never in tests.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  restoreMocks: true,
  unstubEnvs: true,
};

export default defineConfig({
  test: {
    // Tests often wait for the processes that they start, so one more than there are cores keeps those busy.
    maxWorkers: availableParallelism() + 1,
    globalSetup: 'test/support/setup.ts',
    projects: [
      // Files share a process, since loading the source takes longer than most of them do.
      {
        test: {
          ...common,
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: [MOCKS_A_MODULE],
          isolate: false,
        },
      },
      { test: { ...common, name: 'alone', include: [MOCKS_A_MODULE] } },
    ],
  },
});

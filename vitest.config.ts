import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    // Generous, because a timeout here means a hang: speed is measured in bench/, never in tests.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

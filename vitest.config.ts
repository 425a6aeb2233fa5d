import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const DIST = fileURLToPath(new URL('dist/', import.meta.url));

export default defineConfig({
  // Tests name the source and get the build, which Node loads as it is. Code that Vitest has wrapped runs at half the speed.
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }] },
  test: {
    server: { deps: { external: [/\/dist\//] } },
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    // Files share a process, with its compiled code and its databases.
    isolate: false,
    // Optimising the embedded database's WebAssembly costs a short-lived process more than it saves.
    execArgv: ['--liftoff-only'],
    // Tests often wait for a service's timers, so two more than there are cores keep those busy.
    maxWorkers: availableParallelism() + 2,
    // Generous, because a timeout here means a hang: speed is measured in bench/, never in tests.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    restoreMocks: true,
    unstubEnvs: true,
  },
});

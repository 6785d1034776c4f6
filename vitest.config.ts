import { defineConfig } from 'vitest/config';

const againstRealServers = {
  globalSetup: ['test/support/global-setup.ts'],
  // Each file runs a control plane of its own, so more at once only starve each other.
  maxWorkers: 2,
  sequence: { groupOrder: 1 },
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
};

// Other projects' published files are not part of this one. Their tests run where BERTH_SAMPLES names a folder of them.
const samples = { test: { name: 'samples', include: ['test/samples/**/*.test.ts'], ...againstRealServers } };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'pure', include: ['test/pure/**/*.test.ts'], isolate: false } },
      { test: { name: 'cluster', include: ['test/cluster/**/*.test.ts'], ...againstRealServers } },
      ...(process.env.BERTH_SAMPLES ? [samples] : []),
    ],
  },
});

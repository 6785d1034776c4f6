import { afterAll, beforeAll, describe } from 'vitest';
import { startTestPlane } from '../../support/control-plane.ts';
import { initSuite } from './init.suite.ts';
import { Site } from './site.ts';
import { takeoverSuite } from './takeover.suite.ts';

// Each suite tells one story in order, and begins on a cluster that has never seen Berth.
describe.each([
  ['berth init', initSuite],
  ['taking over from the Go operator', takeoverSuite],
])('%s', (_name, suite) => {
  const site = new Site();
  beforeAll(async () => site.open(await startTestPlane()));
  afterAll(() => site.close());
  suite(site);
});

import { afterAll, beforeAll, describe } from 'vitest';
import { startLandscape } from '../../support/landscape.ts';
import { provider } from '../../support/objects.ts';
import { CLASS } from '../../support/placement.ts';
import { certificateSuite } from './certificates.suite.ts';
import { downSuite } from './down.suite.ts';
import { servingSuite } from './serving.suite.ts';
import { startSuite } from './start.suite.ts';

// The suites share one control plane. Each starts and stops its own replicas.
const shared = { land: undefined };

beforeAll(async () => {
  shared.land = await startLandscape({ certificates: 'own' });
  const replica = await shared.land.startReplica();
  await shared.land.create(provider(CLASS));
  await replica.stop();
});
afterAll(() => shared.land?.stop());

describe('a serving replica', () => servingSuite(shared));
describe('certificates', () => certificateSuite(shared));
describe('without Berth', () => downSuite(shared));
describe('a start that cannot work', () => startSuite(shared));

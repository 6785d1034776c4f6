import { afterAll, beforeAll, describe } from 'vitest';
import { startStocked } from '../../../support/stocked.ts';
import { addonSuite } from './addons.suite.ts';
import { editorSuite } from './editors.suite.ts';
import type { Fixture } from './fixture.ts';
import { kubeletSuite } from './kubelets.suite.ts';
import { requiredSuite } from './required.suite.ts';

// All suites share one local cluster. Its networks are not the defaults, so that a value that is not filled in shows.
const fixture = {} as Fixture;
const networking = { podCIDR: '10.77.0.0/16', serviceCIDR: '127.78.0.0/24', dnsDomain: 'shop.internal' };

beforeAll(async () => {
  fixture.landscape = await startStocked();
  fixture.shop = await fixture.landscape.addCluster('shop', { networking });
  await fixture.shop.stocked();
});
afterAll(() => fixture.landscape?.stop());

describe('the Required sets', () => requiredSuite(fixture));
describe('addons', () => addonSuite(fixture));
describe('editors', () => editorSuite(fixture));
describe('kubelets', () => kubeletSuite(fixture));

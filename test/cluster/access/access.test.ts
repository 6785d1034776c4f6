import { describe, expect, test, vi } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Annotation } from '../../../src/api/keys.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import { existingSuite } from './existing.suite.ts';
import { access, onCluster, PLATFORM, rule } from './fixture.ts';
import { handshakeSuite } from './handshake.suite.ts';
import { kindSuite } from './kind.suite.ts';
import { platformSuite } from './platform.suite.ts';
import { get, grantOf, landscape, replica, useLandscape } from './shared-landscape.ts';
import { tenantSuite } from './tenant.suite.ts';

// One file, so that the suites share a control plane.
useLandscape();

describe('the handshake with an outside provider', handshakeSuite);
describe('a tenant', tenantSuite);
describe('the platform cluster', platformSuite);
describe('an existing cluster', existingSuite);
describe('a kind cluster', kindSuite);

test('looking at a granted request again writes nothing but the removal of the annotation', async () => {
  const permissions = [
    { namespace: 'default', rules: [{ ...rule('pods', 'list'), resourceNames: [] }] },
    { rules: [] },
  ];
  await landscape.create(access('steady', { ...onCluster(PLATFORM), token: { permissions } }));
  await grantOf('steady');
  const lists = vi.spyOn(KubeClient.prototype, 'list');
  const calls = vi.spyOn(KubeClient.prototype, 'request');
  await landscape.patch(AccessRequests, 'steady', {
    metadata: { annotations: { [Annotation.operation]: 'reconcile' } },
  });
  await expect
    .poll(() => lists.mock.settledResults.filter(({ type }) => type === 'fulfilled').length)
    .toBeGreaterThanOrEqual(5);
  // Stopping waits for the work in flight.
  await replica.stop();
  expect((await get('steady')).metadata.annotations).toBeUndefined();
  // The first is this test's own.
  const writes = calls.mock.calls.filter((call) => call[0] !== 'GET' && JSON.stringify(call).includes('steady'));
  expect(writes.map(([method, path]) => `${method} ${path.split('/').at(-2)}`)).toEqual(
    Array(2).fill('PATCH accessrequests'),
  );
});

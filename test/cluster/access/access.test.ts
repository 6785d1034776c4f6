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
  /** The API server's own count, which includes writes that change nothing. */
  const writes = async () => {
    const metrics = await landscape.admin.request('GET', '/metrics', { accept: 'text/plain' });
    const ours = /resource="(\w*role\w*|serviceaccounts|secrets|accessrequests)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/;
    const lines = metrics.split('\n').filter((line) => line.startsWith('apiserver_request_total') && ours.test(line));
    return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  };
  const lists = vi.spyOn(KubeClient.prototype, 'list');
  const before = await writes();
  await landscape.patch(AccessRequests, 'steady', {
    metadata: { annotations: { [Annotation.operation]: 'reconcile' } },
  });
  await expect
    .poll(() => lists.mock.settledResults.filter(({ type }) => type === 'fulfilled').length)
    .toBeGreaterThanOrEqual(5);
  // Stopping waits for the work in flight.
  await replica.stop();
  expect((await get('steady')).metadata.annotations).toBeUndefined();
  expect((await writes()) - before).toBe(2);
});

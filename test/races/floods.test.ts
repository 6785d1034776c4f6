import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { AccessRequests } from '../../src/api/access-request.ts';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { startLandscape, type TestLandscape } from '../support/landscape.ts';
import { objectOf, request } from '../support/objects.ts';

// The API server itself needs most of the webhooks' 3 s to pass such an object on.

let land: TestLandscape;

beforeAll(async () => {
  land = await startLandscape({ preset: 'single' });
  vi.stubEnv('NODE_OPTIONS', '--max-old-space-size=300');
  await land.spawnReplica().finally(() => vi.unstubAllEnvs());
});
afterAll(() => land?.stop());

const many = (count, item) => Array.from({ length: count }, () => item);
const access = (token) => objectOf(AccessRequests, 'huge', { requestRef: { namespace: 'default', name: 'r' }, token });

test.each([
  [AccessRequests, access({ roleRefs: many(300_000, {}) }), 'spec.token.roleRefs: must have at most 1000 items'],
  [AccessRequests, access({ permissions: many(500, { rules: many(500, {}) }) }), 'may have 10000 values in all'],
  [ClusterRequests, request('huge', 'mcp', {}, { finalizers: many(300_000, 'a') }), 'metadata.finalizers: is'],
])(
  'a tenant that sends too much is refused plainly, and others are served meanwhile (%#)',
  async (kind, object, cause) => {
    const refusal = land.admin.create(kind, object, { dryRun: true }).catch(({ message }) => message);
    const other = await land.run('create --dry-run=server', request('meanwhile', 'mcp'));
    expect([await refusal, other.code]).toEqual([expect.stringContaining(cause), 0]);
  },
);

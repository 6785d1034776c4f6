import { expect, test } from 'vitest';
import { ControlPlanes, ManagedControlPlanesV2 } from '../../../src/api/control-plane.ts';
import { DEFAULT_CONFIG } from '../../../src/api/operator-config.ts';
import { accessRequestsOf, clusterRequestOf, secretName } from '../../../src/control-planes/model/children.ts';
import { exposedEndpoints, met, statusOf, unmet } from '../../../src/control-planes/model/status.ts';
import { h8 } from '../../../src/landscape/names.ts';
import { namespace, objectOf } from '../../support/objects.ts';

const config = DEFAULT_CONFIG.managedControlPlane;
const plane = (iam = {}, name = 'my-controlplane') => objectOf(ControlPlanes, name, { iam });

test("names and labels are openMCP's", () => {
  const home = namespace('default', { 'core.openmcp.cloud/project': 'shop' });
  const { metadata, spec } = clusterRequestOf(plane(), home, config);
  expect(spec).toEqual({ purpose: 'mcp', waitForClusterDeletion: true });
  expect(metadata).toEqual({
    namespace: 'mcp--76d5b02a-48a3-8952-8fc9-20577e724f47',
    name: 'my-controlplane',
    labels: {
      'openmcp.cloud/managed-by': 'ManagedControlPlane',
      'core.openmcp.cloud/mcp-name': 'my-controlplane',
      'core.openmcp.cloud/mcp-namespace': 'default',
      'metadata.open-control-plane.io/cp-name': 'my-controlplane',
      'metadata.open-control-plane.io/cp-namespace': 'default',
      'metadata.open-control-plane.io/project': 'shop',
    },
  });
  expect(accessRequestsOf(plane({ tokens: [{ name: 'admin' }] }), config).get('token_admin').metadata.name).toBe(
    'pk5hu2by',
  );
});

test('the name of a Secret has no "_" and at most 63 characters', () => {
  expect(secretName(plane(), 'token_read_only')).toBe('token-read-only.my-controlplane.kubeconfig');
  const long = 'x'.repeat(63);
  expect(secretName(plane({}, long), 'oidc_a')).toBe(`oidc-a.${'x'.repeat(35)}--${h8(`oidc-a.${long}`)}.kubeconfig`);
});

test.each([
  [{ issuer: 'https://id.example' }, [{ subjects: [], roleRefs: [] }], ['oidc_openmcp']],
  [{ issuer: 'https://id.example' }, [], []],
  [undefined, [{ subjects: [], roleRefs: [] }], []],
])('the default issuer %j with bindings %j gives %j', (defaultOIDCProvider, roleBindings, keys) => {
  const wanted = accessRequestsOf(plane({ oidc: { defaultProvider: { roleBindings } } }), {
    ...config,
    defaultOIDCProvider,
  });
  expect([...wanted.keys()]).toEqual(keys);
});

test('only configured endpoints are shown, and none on a ManagedControlPlaneV2', () => {
  const cluster = { status: { endpoints: ['a', 'b'].map((name) => ({ name, url: `https://${name}` })) } };
  const endpoints = exposedEndpoints(cluster, {
    ...config,
    exposedEndpoints: [{ name: 'b', renameTo: 'api' }, { name: 'c' }],
  });
  const findings = { conditions: [], access: new Map(), endpoints };
  expect(statusOf(plane(), findings, new Date()).endpoints).toEqual([{ name: 'api', url: 'https://b' }]);
  expect(statusOf(objectOf(ManagedControlPlanesV2, 'a', {}), findings, new Date())).not.toHaveProperty('endpoints');
});

test('Ready names the first cause, and the same findings later give the same status', () => {
  const conditions = [met('A', 'Fine', ''), unmet('B', 'First', 'b'), unmet('C', 'Second', 'c')];
  const findings = { conditions, access: new Map(), endpoints: [] };
  const status = statusOf(plane(), findings, new Date(0));
  expect(status.phase).toBe('Progressing');
  expect(status.conditions.at(-1)).toMatchObject({ type: 'Ready', status: 'False', reason: 'First' });
  expect(statusOf({ ...plane(), status }, findings, new Date())).toEqual(status);
});

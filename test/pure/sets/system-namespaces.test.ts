import { expect, test } from 'vitest';
import { systemNamespaces } from '../../../src/sets/model/system-namespaces.ts';
import { namespace } from '../../support/objects.ts';

const L = 'landscape.openmcp.cloud/';

const account = (home) => ({ kind: 'ServiceAccount', name: 'default', namespace: home });
const binding = (home, ...subjects) => ({
  kind: home ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata: { namespace: home, name: 'b' },
  subjects,
});

test.each([
  ['nothing special', {}, [], false],
  ['a set', { [`${L}set`]: 'addon' }, [], true],
  ['a tenant', { [`${L}set`]: 'Tenant.a.b', [`${L}request`]: 'a.b' }, [], false],
  ['privileged pods', { 'pod-security.kubernetes.io/enforce': 'privileged' }, [], true],
  ['a denial', { [`${L}editors`]: 'denied' }, [], true],
  ['a mistyped permission', { [`${L}editors`]: 'alowed' }, [], true],
  ['a permission', { [`${L}editors`]: 'allowed' }, [binding(undefined, account('apps'))], false],
  ['a cluster-wide account', {}, [binding(undefined, account('apps'))], true],
  ['that account as a user', {}, [binding(undefined, { kind: 'User', name: 'system:serviceaccount:apps:a' })], true],
  ['its accounts as a group', {}, [binding(undefined, { kind: 'Group', name: 'system:serviceaccounts:apps' })], true],
  ['rights in kube-system', {}, [binding('kube-system', account('apps'))], true],
  ['rights in another ordinary namespace', {}, [binding('other', account('apps'))], false],
  ['rights in itself', {}, [binding('apps', account(undefined))], false],
  ['rights that lead on', {}, [binding('other', account('apps')), binding('kube-system', account('other'))], true],
])('a namespace with %s', (_, labels, bindings, isClosed) => {
  const namespaces = [namespace('apps', labels), namespace('other'), namespace('kube-system')];
  expect(systemNamespaces(namespaces, bindings).has('apps')).toBe(isClosed);
});

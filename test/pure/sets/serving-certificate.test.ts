import 'reflect-metadata';
import { BasicConstraintsExtension } from '@peculiar/x509';
import { expect, test } from 'vitest';
import { requestedNames } from '../../../src/pki/signing-request.ts';
import { objectionTo } from '../../../src/sets/model/serving-certificate.ts';
import { servingRequest } from '../../support/signing-requests.ts';

const SUBJECT = 'O=system:nodes, CN=system:node:one';
const GATEWAY = '198.51.100.1';

const node = (name, addresses) => ({
  metadata: { name },
  status: { addresses: addresses.map(([type, address]) => ({ type, address })) },
});
const neighbours = [
  node('two', [
    ['Hostname', 'two'],
    ['InternalIP', '2001:db8::2'],
    ['ExternalIP', GATEWAY],
  ]),
  node('public', [['ExternalIP', '198.51.100.3']]),
];

/** The Node reports whatever it asks for, unless `reported` says otherwise. */
async function judge({ hosts = ['one'], reported = hosts, subject = SUBJECT, extensions = [], pem = String, ...spec }) {
  const asked = {
    username: 'system:node:one',
    groups: ['system:nodes'],
    usages: ['digital signature', 'server auth'],
    ...spec,
  };
  const own = node(
    'one',
    reported.filter((host) => typeof host === 'string').map((host) => ['InternalIP', host]),
  );
  const names = await requestedNames(pem(await servingRequest(subject, hosts, extensions)));
  return objectionTo({ spec: asked }, names, {
    nodes: [own, ...neighbours],
    isApiServer: (host) => host === '203.0.113.7',
  });
}

test.each([
  { hosts: ['one', 'one.example.com', '192.0.2.1'] },
  { hosts: ['2001:db8::1'], reported: ['2001:DB8:0:0::1'] },
  { hosts: [GATEWAY] },
  { usages: ['key encipherment', 'digital signature', 'server auth'] },
])('approves %j', async (given) => {
  expect(await judge(given)).toBeUndefined();
});

test.each([
  [{ username: 'alice' }, 'alice is not a node'],
  [{ groups: ['system:bootstrappers'] }, 'is not a node'],
  [{ username: 'system:node:two' }, 'its subject is not'],
  [{ subject: `O=system:masters, ${SUBJECT}` }, 'its subject is not'],
  [{ subject: `${SUBJECT}, CN=system:node:two` }, 'its subject is not'],
  [{ username: 'system:node:new', subject: 'O=system:nodes, CN=system:node:new' }, 'there is no Node new'],
  [{ usages: ['server auth', 'client auth'] }, 'its usages'],
  [{ hosts: [] }, 'must ask for DNS names'],
  [{ hosts: ['one', { type: 'url', value: 'spiffe://example.com/admin' }] }, 'for nothing else'],
  [{ extensions: [new BasicConstraintsExtension(true)] }, 'for nothing else'],
  [{ pem: (text) => `${text}\n${text}` }, 'for nothing else'],
  [{ hosts: ['one', '192.0.2.9'], reported: ['one'] }, '192.0.2.9 is not an address of Node one'],
  [{ hosts: ['203.0.113.7'] }, 'an address of the API server'],
  [{ hosts: ['::ffff:cb00:7107'] }, 'an address of the API server'],
  [{ hosts: ['TWO'] }, 'an address of Node two'],
  [{ hosts: ['2001:db8::2'] }, 'an address of Node two'],
  [{ hosts: ['198.51.100.3'] }, 'an address of Node public'],
  ...['*.example.com', 'two.', 'kubernetes.default', 'hook.apps.svc', 'localhost', '127.0.0.2'].map((host) => [
    { hosts: [host] },
    'cannot be the address of a node',
  ]),
])('objects to request %#', async (given, objection) => {
  expect(await judge(given)).toContain(objection);
});

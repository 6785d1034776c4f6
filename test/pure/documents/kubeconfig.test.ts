import { expect, test } from 'vitest';
import { renderKubeconfig } from '../../../src/documents/kubeconfig.ts';
import { readDocuments } from '../../../src/documents/reader.ts';

const server = 'https://127.0.0.1:6443';
const read = (text: string) => readDocuments(text, 'kubeconfig')[0]?.value;

test('a client certificate is inlined', () => {
  expect(read(renderKubeconfig({ name: 'dev', server, ca: 'ca', user: { cert: 'cert', key: 'key' } }))).toEqual({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'dev', cluster: { server, 'certificate-authority-data': btoa('ca') } }],
    users: [{ name: 'dev', user: { 'client-certificate-data': btoa('cert'), 'client-key-data': btoa('key') } }],
    contexts: [{ name: 'dev', context: { cluster: 'dev', user: 'dev' } }],
    'current-context': 'dev',
  });
});

test.each(['no', 'y', '0644', '1e3', 'null', 'a: b\nusers: []', '#x'])('%j stays text', (text) => {
  const kubeconfig = renderKubeconfig({ name: text, server, ca: '', user: { token: text }, namespace: text });
  expect(read(kubeconfig)).toMatchObject({
    users: [{ name: text, user: { token: text } }],
    contexts: [{ context: { namespace: text } }],
  });
});

import { stringify } from 'yaml';

export interface KubeconfigOptions {
  /** Names the cluster, the user and the context. */
  name: string;
  server: string;
  /** In PEM, as are `cert` and `key`. */
  ca: string;
  user: { token: string } | { cert: string; key: string };
  namespace?: string;
}

/** A kubeconfig with one context and inline credentials, so that it works wherever it is copied. */
export function renderKubeconfig({ name, server, ca, user, namespace }: KubeconfigOptions): string {
  const credentials =
    'token' in user
      ? { token: user.token }
      : { 'client-certificate-data': base64(user.cert), 'client-key-data': base64(user.key) };
  return stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca) } }],
      users: [{ name, user: credentials }],
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      'current-context': name,
    },
    // kubectl reads YAML 1.1, where a name such as `no` must be quoted.
    { compat: 'yaml-1.1', lineWidth: 0 },
  );
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

import { toYaml } from './writer.ts';

export interface KubeconfigOptions {
  /** Names the cluster, the user and the context. */
  name: string;
  server: string;
  /** In PEM, as are `cert` and `key`. */
  ca: string | undefined;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  user: { token: string } | { cert: string; key: string } | { exec: object };
  namespace?: string;
}

/** A kubeconfig with one context that names no file, so that it works wherever it is copied. */
export function renderKubeconfig(options: KubeconfigOptions): string {
  const { name, server, ca, user, namespace } = options;
  const cluster = {
    server,
    'certificate-authority-data': ca ? base64(ca) : undefined,
    'tls-server-name': options.tlsServerName,
    'insecure-skip-tls-verify': options.insecureSkipTlsVerify || undefined,
  };
  const credentials =
    'cert' in user ? { 'client-certificate-data': base64(user.cert), 'client-key-data': base64(user.key) } : user;
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: credentials }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  });
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

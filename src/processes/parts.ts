import { join } from 'node:path';
import { type Credentials, FRONT_PROXY_USER } from './credentials.ts';
import { answersOk } from './probe.ts';
import type { ProgramName } from './programs.ts';
import type { SupervisedOptions } from './supervised.ts';

/** How one program of a control plane is run. */
export interface Part extends Pick<SupervisedOptions, 'args' | 'env' | 'probe' | 'graceMs'> {
  name: ProgramName;
}

export interface ApiServerSettings {
  port: number;
  etcdPort: number;
  serviceCIDR: string;
  extraArgs: string[];
}

export const LOOPBACK = '127.0.0.1';

export function loopbackUrl(port: number): string {
  return `https://${LOOPBACK}:${port}`;
}

export function etcd(dir: string, credentials: Credentials, port: number): Part {
  const { etcdCa, etcd: serving, etcdClient } = credentials;
  const url = loopbackUrl(port);
  // etcd reads ETCD_* variables as flags, and refuses to start if one repeats a flag.
  const inherited = Object.entries(process.env).filter(([variable]) => !variable.startsWith('ETCD_'));
  return {
    name: 'etcd',
    args: flags({
      'data-dir': join(dir, 'etcd'),
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'cert-file': serving.certFile,
      'key-file': serving.keyFile,
      'client-cert-auth': true,
      'trusted-ca-file': etcdCa.certFile,
      // A single member has no peers, but must listen for them.
      'listen-peer-urls': loopbackUrl(0),
      'peer-cert-file': serving.certFile,
      'peer-key-file': serving.keyFile,
      'peer-client-cert-auth': true,
      'peer-trusted-ca-file': etcdCa.certFile,
      // It also waits out an election at every start, which these shorten.
      'heartbeat-interval': 20,
      'election-timeout': 100,
    }),
    env: { ...Object.fromEntries(inherited), ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }) },
    probe: (signal) => answersOk(`${url}/health`, etcdCa.cert, etcdClient, signal),
    graceMs: 3_000,
  };
}

export function apiServer(credentials: Credentials, settings: ApiServerSettings): Part {
  const { ca, admin, apiServer: serving, kubeletClient, serviceAccounts } = credentials;
  const { etcdCa, etcdClient, frontProxyCa, frontProxyClient } = credentials;
  const serves = (path: string, signal: AbortSignal): Promise<boolean> =>
    answersOk(loopbackUrl(settings.port) + path, ca.cert, admin, signal);
  const args = flags({
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'secure-port': settings.port,
    // The reconciler refuses to publish a loopback address.
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': settings.serviceCIDR,
    'tls-cert-file': serving.certFile,
    'tls-private-key-file': serving.keyFile,

    'etcd-servers': loopbackUrl(settings.etcdPort),
    'etcd-cafile': etcdCa.certFile,
    'etcd-certfile': etcdClient.certFile,
    'etcd-keyfile': etcdClient.keyFile,

    'client-ca-file': ca.certFile,
    'enable-bootstrap-token-auth': true,
    // Free of the port, so that tokens stay valid when the port changes.
    'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
    'service-account-key-file': serviceAccounts.certFile,
    'service-account-signing-key-file': serviceAccounts.keyFile,
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'allow-privileged': true,
    'kubelet-client-certificate': kubeletClient.certFile,
    'kubelet-client-key': kubeletClient.keyFile,

    'proxy-client-cert-file': frontProxyClient.certFile,
    'proxy-client-key-file': frontProxyClient.keyFile,
    'requestheader-client-ca-file': frontProxyCa.certFile,
    'requestheader-allowed-names': FRONT_PROXY_USER,
    'requestheader-username-headers': 'X-Remote-User',
    'requestheader-group-headers': 'X-Remote-Group',
    'requestheader-extra-headers-prefix': 'X-Remote-Extra-',
  });
  return {
    name: 'kube-apiserver',
    args: [...args, ...settings.extraArgs],
    // /readyz does not wait for the default namespace.
    probe: async (signal) => (await serves('/readyz', signal)) && serves('/api/v1/namespaces/default', signal),
    // It would linger a minute for open watches, and has no state to save.
    graceMs: 250,
  };
}

export function controllerManager(dir: string, { ca, serviceAccounts }: Credentials, kubeconfig: string): Part {
  return {
    name: 'kube-controller-manager',
    args: flags({
      kubeconfig,
      'secure-port': 0,
      'leader-elect': false,
      controllers: '*,bootstrapsigner,tokencleaner',
      'use-service-account-credentials': true,
      'service-account-private-key-file': serviceAccounts.keyFile,
      'root-ca-file': ca.certFile,
      'cluster-signing-cert-file': ca.certFile,
      'cluster-signing-key-file': ca.keyFile,
      // It creates this folder, by default under /usr.
      'flex-volume-plugin-dir': join(dir, 'volume-plugins'),
      // At the default of 20, making an account and a token for each controller takes seconds.
      'kube-api-qps': 200,
      'kube-api-burst': 400,
    }),
    graceMs: 1_000,
  };
}

function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([flag, value]) => `--${flag}=${value}`);
}

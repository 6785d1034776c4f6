import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { messageOf } from './errors.ts';

/** Gives the current bearer token. `refused` is one that the server just turned down, and is not to be reused. */
export type TokenSource = (refused?: string) => Promise<string>;

/** A kubeconfig's `exec` section. */
export interface ExecPlugin {
  apiVersion: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  provideClusterInfo?: boolean;
}

interface ExecCluster {
  server: string;
  ca?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
}

interface ExecStatus {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

interface Token {
  value: string;
  expires: number;
}

/** The kubelet replaces a token minutes before it expires. */
const REREAD_MS = 60_000;

export function tokenFromFile(file: string): TokenSource {
  return cached(async () => ({ value: (await readFile(file, 'utf8')).trim(), expires: Date.now() + REREAD_MS }));
}

/** Runs the plugin now, and again whenever its token expires or is refused. A client certificate is not renewed. */
export async function execCredentials(
  plugin: ExecPlugin,
  cluster: ExecCluster,
): Promise<{ cert?: string; key?: string; token?: TokenSource }> {
  const first = await runPlugin(plugin, cluster);
  return {
    cert: first.clientCertificateData,
    key: first.clientKeyData,
    token: first.token ? cached(async () => tokenOf(await runPlugin(plugin, cluster)), tokenOf(first)) : undefined,
  };
}

function tokenOf({ token = '', expirationTimestamp }: ExecStatus): Token {
  return { value: token, expires: expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity };
}

/** Calls that need a new token at the same time share one `load`. */
function cached(load: () => Promise<Token>, initial?: Token): TokenSource {
  let token = initial;
  let loading: Promise<Token> | undefined;
  return async (refused) => {
    if (!token || token.value === refused || token.expires <= Date.now()) {
      loading ??= load().finally(() => {
        loading = undefined;
      });
      token = await loading;
    }
    return token.value;
  };
}

async function runPlugin(plugin: ExecPlugin, cluster: ExecCluster): Promise<ExecStatus> {
  const interactive = plugin.interactiveMode !== 'Never' && process.stdin.isTTY === true;
  const spec = { interactive, cluster: plugin.provideClusterInfo ? clusterInfo(cluster) : undefined };
  try {
    const child = spawn(plugin.command, plugin.args ?? [], {
      env: {
        ...process.env,
        ...Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: plugin.apiVersion, kind: 'ExecCredential', spec }),
      },
      // Plugins print their sign-in instructions to stderr.
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (code !== 0) throw new Error(`it ended with ${signal ?? `status ${code}`}`);
    const status = statusOf(output);
    if (!status?.token && !status?.clientCertificateData) throw new Error('it printed no ExecCredential');
    return status;
  } catch (error) {
    const advice = plugin.installHint?.trim().replace(/\s+/g, ' ') ?? 'Check that kubectl works with this context.';
    throw new Error(`The credential plugin ${plugin.command} failed: ${messageOf(error)}. ${advice}`);
  }
}

function clusterInfo({ server, ca, tlsServerName, insecureSkipTlsVerify }: ExecCluster): object {
  return {
    server,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'tls-server-name': tlsServerName,
    'insecure-skip-tls-verify': insecureSkipTlsVerify,
  };
}

function statusOf(output: string): ExecStatus | undefined {
  try {
    return JSON.parse(output).status;
  } catch {
    // The parser's message quotes the output, which may be a token.
    return undefined;
  }
}

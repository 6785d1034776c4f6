import { z } from 'zod';
import { formatProblem, problemsOf } from '../api/problems.ts';
import { Meter, SETTINGS_LIMITS } from '../documents/limits.ts';
import { readDocuments } from '../documents/reader.ts';
import type { Connection } from './connection.ts';

/** Each would have Berth run a program or read a file of the kubeconfig's choosing. */
const notInline = z.never('is not allowed: a kubeconfig in a Secret may hold only inline credentials').optional();
/** To ignore one of these would be to call by another route, or as someone else, than the file says. */
const unsupported = z.never('is not supported').optional();
const pem = z
  .base64()
  .transform((data) => Buffer.from(data, 'base64').toString())
  .optional();

const kubeconfig = z.object({
  'current-context': z.string().nullish(),
  contexts: z.array(z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) })),
  clusters: z.array(
    z.object({
      name: z.string(),
      cluster: z.object({
        server: z.url({ protocol: /^https$/, error: 'must be an https:// URL' }),
        'certificate-authority-data': pem,
        'tls-server-name': z.string().optional(),
        'insecure-skip-tls-verify': z.boolean().optional(),
        'certificate-authority': notInline,
        'proxy-url': unsupported,
      }),
    }),
  ),
  users: z.array(
    z.object({
      name: z.string(),
      user: z.object({
        token: z.string('must be text').optional(),
        'client-certificate-data': pem,
        'client-key-data': pem,
        exec: notInline,
        'auth-provider': notInline,
        tokenFile: notInline,
        'token-file': notInline,
        'client-certificate': notInline,
        'client-key': notInline,
        as: unsupported,
        password: unsupported,
      }),
    }),
  ),
});

/** For a kubeconfig that someone else wrote. Nothing is run or read, and no error quotes a credential. */
export function parseInlineKubeconfig(text: string, source: string): Connection {
  const value = readDocuments(text, source, { confidential: true, meter: new Meter(SETTINGS_LIMITS) })[0]?.value;
  if (value === undefined) throw new Error(`${source}: the kubeconfig is empty`);
  const parsed = kubeconfig.safeParse(value);
  if (!parsed.success)
    throw new Error(`${source}: ${problemsOf(kubeconfig, value).slice(0, 3).map(formatProblem).join('; ')}`);

  const { contexts, clusters, users, 'current-context': current } = parsed.data;
  const { context } =
    (current || contexts.length !== 1 ? contexts.find(({ name }) => name === current) : contexts[0]) ?? {};
  const cluster = clusters.find(({ name }) => name === context?.cluster)?.cluster;
  const user = users.find(({ name }) => name === context?.user)?.user;
  if (!cluster || !user)
    throw new Error(`${source}: current-context must name a context whose cluster and user are there`);
  return {
    server: cluster.server,
    ca: cluster['certificate-authority-data'],
    tlsServerName: cluster['tls-server-name'],
    insecureSkipTlsVerify: cluster['insecure-skip-tls-verify'],
    cert: user['client-certificate-data'],
    key: user['client-key-data'],
    token: user.token,
  };
}

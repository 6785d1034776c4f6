import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { pause } from '../kube/abort.ts';
import { messageOf } from '../kube/errors.ts';
import { certificatesIn, expiryOf, hasExpired, type Identity, problemWith, readIdentity } from '../pki/identity.ts';

export type CertificateMode = 'mounted' | 'own';

/** Where a replica's certificates come from. */
export interface CertificateSource {
  /** The newest that was usable. */
  readonly offered: Identity;
  /** Keeps `offered` current until `signal` aborts, and calls `changed` when it may have changed. */
  follow(signal: AbortSignal, changed: () => void): void;
  /** Issues what is due. Only the Lease holder calls it. */
  renew?(): Promise<void>;
}

/** The kubelet swaps a symlink above the files, which a watch on them would miss. */
const POLL_MS = 1000;
const ADVICE =
  'Mount the Secret of certs/ there, write the files with "berth init --webhook-url URL --out DIR", or use --certificates own.';

/** Files that somebody else renews. */
export async function mountedCertificates(dir: string, log: Logger): Promise<CertificateSource> {
  const explained = (error: unknown): string => `Cannot use the certificate in ${dir}: ${messageOf(error)}. ${ADVICE}`;
  let files: Identity;
  let offered: Identity;
  try {
    files = await readIdentity(dir);
    offered = checked(files);
  } catch (error) {
    throw new Error(explained(error));
  }

  async function poll(signal: AbortSignal, changed: () => void): Promise<void> {
    let lastComplaint: string | undefined;
    for (await pause(POLL_MS, signal); !signal.aborted; await pause(POLL_MS, signal)) {
      try {
        const found = await readIdentity(dir);
        if (isDeepStrictEqual(found, files)) continue;
        offered = checked(found);
        files = found;
        lastComplaint = undefined;
        changed();
      } catch (error) {
        const complaint = `${explained(error)} The last good one stays in use.`;
        if (complaint !== lastComplaint) log.warn(complaint);
        lastComplaint = complaint;
      }
    }
  }
  return {
    get offered(): Identity {
      return offered;
    },
    follow: (signal, changed) => void poll(signal, changed),
  };
}

function checked(files: Identity): Identity {
  const problem = problemWith(files);
  if (problem) throw new Error(problem);
  const cert = certificatesIn(files.cert).join('');
  if (hasExpired(cert)) throw new Error(`tls.crt expired at ${expiryOf(cert).toISOString()}`);
  return { ...files, cert };
}

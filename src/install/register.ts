import { BERTH } from '../api/install.ts';
import type { KubeClient } from '../kube/client.ts';
import { besideRegistered } from './ca-bundle.ts';
import {
  newSecret,
  REGISTRATION_KINDS,
  type Registration,
  registrations,
  secretsOf,
  type WebhookTarget,
  withSecret,
} from './registrations.ts';

/** For `init`. The CAs and the secret that running replicas rely on stay; the Lease holder replaces them later. */
export async function register(client: KubeClient, namespace: string, target?: WebhookTarget): Promise<void> {
  const found = await Promise.all(REGISTRATION_KINDS.map((kind) => client.get(kind, { name: BERTH })));
  const stored = found.filter((registration) => registration !== undefined);
  const [secret = newSecret()] = secretsOf(stored);
  const wanted = await registrations(namespace, target && { ...target, ca: besideRegistered(stored, target.ca) });

  for (const kind of REGISTRATION_KINDS) {
    const isOfKind = (registration: Registration): boolean => registration.kind === kind.kind;
    const before = stored.find(isOfKind);
    for (const registration of wanted.filter(isOfKind).map((one) => withSecret(secret, one))) {
      // The holder has written the paths, so an apply alone would leave a URL beside the Service, or the reverse.
      if (before?.webhooks && hasUrl(before) !== hasUrl(registration))
        await client.patch(kind, before.metadata, { webhooks: registration.webhooks });
      await client.apply(kind, registration);
    }
  }
}

function hasUrl({ webhooks = [] }: Registration): boolean {
  return webhooks.some(({ clientConfig }) => clientConfig.url);
}

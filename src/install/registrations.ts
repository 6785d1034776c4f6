import type { V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import type { KubeObject, Wire } from '../api/meta.ts';
import { readShipped } from '../documents/shipped.ts';

/** Where the API server finds a Berth that has no Service, and the CA to trust, in PEM. */
export interface WebhookTarget {
  url: string;
  ca: string;
}

/** The registrations as shipped, which point to the Service, or else pointed to `target`. */
export async function registrations(namespace: string, target?: WebhookTarget): Promise<KubeObject[]> {
  const read = (name: string): Promise<Wire<V1MutatingWebhookConfiguration>[]> =>
    readShipped(`webhooks/${name}.yaml`, namespace);
  const shipped = [...(await read('validating')), ...(await read('mutating'))];
  if (!target) return shipped;
  const caBundle = Buffer.from(target.ca).toString('base64');
  return shipped.map((registration) => ({
    ...registration,
    // Without cert-manager's annotation, which would have the CA overwritten.
    metadata: { name: registration.metadata.name },
    webhooks: registration.webhooks?.map((webhook) => ({
      ...webhook,
      clientConfig: { url: target.url.replace(/\/$/, '') + webhook.clientConfig.service?.path, caBundle },
    })),
  }));
}

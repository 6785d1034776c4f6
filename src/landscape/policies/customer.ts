import { z } from 'zod';
import { CUSTOMER_NAMESPACE, PlaneLabel } from '../../api/control-plane.ts';
import type { Namespace } from '../../api/core.ts';
import { LAST_APPLIED } from '../../api/keys.ts';
import type { NamespacedName } from '../../api/meta.ts';

// A ControlPlane's requests lie in a namespace that Berth made, and are judged as the namespace of its customer. That one
// is on the onboarding cluster, so a copy of its metadata is kept where admission, the binder and the audit all read it.

const NAME_LABEL = 'kubernetes.io/metadata.name';

const texts = z.record(z.string(), z.string()).default({});
const copied = z.object({ labels: texts, annotations: texts });

const judged = new WeakMap<Namespace, Namespace>();

/** The value of the annotation `CUSTOMER_NAMESPACE`. Undefined when the name is all that there is to know. */
export function copyOfCustomer({ metadata }: Namespace): string | undefined {
  const { [NAME_LABEL]: _name, ...labels } = metadata.labels ?? {};
  const { [LAST_APPLIED]: _applied, ...annotations } = metadata.annotations ?? {};
  return Object.keys({ ...labels, ...annotations }).length > 0 ? JSON.stringify({ labels, annotations }) : undefined;
}

/** The ControlPlane that a namespace of the platform cluster was made for. */
export function planeBehind(namespace: Namespace | undefined): NamespacedName | undefined {
  const { [PlaneLabel.name]: name, [PlaneLabel.namespace]: home } = namespace?.metadata.labels ?? {};
  return namespace?.metadata.name.startsWith('mcp--') && name && home ? { namespace: home, name } : undefined;
}

/** The namespace that Policies see in its place. What an administrator has put on the platform's own stays visible. */
export function judgedAs(namespace: Namespace): Namespace {
  const plane = planeBehind(namespace);
  if (!plane) return namespace;
  const customer = judged.get(namespace) ?? asCustomer(namespace, plane.namespace);
  judged.set(namespace, customer);
  return customer;
}

function asCustomer(namespace: Namespace, name: string): Namespace {
  const { [CUSTOMER_NAMESPACE]: text = '{}', ...annotations } = namespace.metadata.annotations ?? {};
  const customer = parseCopy(text);
  const labels = { ...customer.labels, ...namespace.metadata.labels, [NAME_LABEL]: name };
  return { ...namespace, metadata: { name, labels, annotations: { ...customer.annotations, ...annotations } } };
}

/** A copy that was spoilt by hand says nothing, until the ControlPlane's controller writes it again. */
function parseCopy(text: string): z.output<typeof copied> {
  try {
    return copied.parse(JSON.parse(text));
  } catch {
    return copied.parse({});
  }
}

import type { Kind, KubeObject } from '../../api/meta.ts';
import type { DeployedProvider } from '../../api/provider-deployment.ts';
import { PROVIDER_KINDS } from '../../api/providers.ts';
import { cut } from '../../landscape/names.ts';

// These names and labels are openMCP's. Providers rely on them, and the labels are a Deployment's immutable selector.

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const KIND = 'app.kubernetes.io/name';
const INSTANCE = 'app.kubernetes.io/instance';
const COMPONENT = 'app.kubernetes.io/component';
const MANAGER = 'openmcp-operator';

export type Component = 'init-job' | 'controller';

/** Selects what was installed for any provider. */
export const INSTALLED = `${MANAGED_BY}=${MANAGER}`;

const PREFIXES: Record<string, string> = { ClusterProvider: 'cp', PlatformService: 'ps', ServiceProvider: 'sp' };

/** A provider's names and labels. They follow from its kind and name alone, so they are known when it is gone. */
export class Identity {
  /** Such as `sp-crossplane`: unique among all providers, and the name of the Deployment. */
  readonly key: string;

  constructor(
    readonly kind: Kind<DeployedProvider>,
    readonly name: string,
  ) {
    this.key = `${PREFIXES[kind.kind]}-${name}`;
  }

  static fromKey(key: string): Identity | undefined {
    const kind = PROVIDER_KINDS.find(({ kind }) => PREFIXES[kind] === key.slice(0, 2));
    return kind && new Identity(kind, key.slice(3));
  }

  /** The provider that an object is labelled for. */
  static ofOwner({ metadata: { labels = {} } }: KubeObject): Identity | undefined {
    const kind = PROVIDER_KINDS.find(({ kind }) => kind === labels[KIND]);
    return kind && labels[MANAGED_BY] === MANAGER && labels[INSTANCE]
      ? new Identity(kind, labels[INSTANCE])
      : undefined;
  }

  get metricsService(): string {
    return `${cut(this.key, 55)}-metrics`;
  }

  get webhookSecret(): string {
    return `${cut(this.name, 51)}-webhook-tls`;
  }

  /** The name of a component's workload and service account. */
  workload(component: Component): string {
    return component === 'init-job' ? `${this.key}-init` : this.key;
  }

  /** The name of a component's binding to cluster-admin. Those to other roles add `:<kind>:<role>`. */
  binding(component: Component): string {
    return `openmcp.cloud:${this.workload(component)}`;
  }

  labels(component: Component): Record<string, string> {
    return { [MANAGED_BY]: MANAGER, [KIND]: this.kind.kind, [INSTANCE]: this.name, [COMPONENT]: component };
  }

  /** A provider may put its labels on objects of its own. Only those with one of these names are Berth's to delete. */
  isNameOf(component: Component, name: string): boolean {
    if (name === this.workload(component) || `${name}:`.startsWith(`${this.binding(component)}:`)) return true;
    return component === 'controller' && name === this.metricsService;
  }

  toString(): string {
    return `${this.kind.kind} ${this.name}`;
  }
}

export function componentOf({ metadata }: KubeObject): string | undefined {
  return metadata.labels?.[COMPONENT];
}

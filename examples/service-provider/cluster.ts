import {
  ApiException,
  CustomObjectsApi,
  type KubeConfig,
  type KubernetesObject,
  KubernetesObjectApi,
  PatchStrategy,
  setHeaderOptions,
} from '@kubernetes/client-node';

export interface Named extends KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: KubernetesObject['metadata'] & { name: string };
}

/** The few calls that this provider makes, on the platform, onboarding or a workload cluster. */
export class Cluster {
  readonly objects: KubernetesObjectApi;
  readonly #custom: CustomObjectsApi;

  constructor(config: KubeConfig) {
    this.objects = KubernetesObjectApi.makeApiClient(config);
    this.#custom = config.makeApiClient(CustomObjectsApi);
  }

  get<T extends Named>(object: Named): Promise<T | undefined> {
    return this.objects.read<T>(object).catch(ignoreNotFound);
  }

  apply<T extends Named>(object: T): Promise<T> {
    return this.objects.patch(object, undefined, undefined, 'greetings', true, PatchStrategy.ServerSideApply);
  }

  /** Says whether the object is gone. Finalizers may keep it for a while. */
  async remove(object: Named): Promise<boolean> {
    await this.objects.delete(object).catch(ignoreNotFound);
    return (await this.get(object)) === undefined;
  }

  /** A merge patch, which leaves alone the fields that others write. */
  async setStatus({ apiVersion, kind, metadata: { name, namespace } }: Named, status: object): Promise<void> {
    const [group = '', version = ''] = apiVersion.split('/');
    const call = { group, version, plural: `${kind.toLowerCase()}s`, name, body: { status } };
    const merge = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);
    if (namespace) await this.#custom.patchNamespacedCustomObjectStatus({ ...call, namespace }, merge);
    else await this.#custom.patchClusterCustomObjectStatus(call, merge);
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof ApiException && error.code === 404) return undefined;
  throw error;
}

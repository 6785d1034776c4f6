import { join } from 'node:path';
import getPort from 'get-port';
import { refOf } from '../../../src/api/meta.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import { Discovery } from '../../../src/kube/discovery.ts';
import { berth } from '../../support/berth.ts';
import type { TestPlane } from '../../support/control-plane.ts';

/** A bare cluster, on which the tests run the program itself. */
export class Site {
  plane: TestPlane;
  admin: KubeClient;
  /** Where `init` registers the webhooks, and where it writes what `run` needs. */
  address: string;
  out: string;

  async open(plane: TestPlane) {
    this.plane = plane;
    this.admin = new KubeClient({ server: plane.url, ca: plane.ca, ...plane.admin });
    this.address = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
    this.out = join(plane.dir, 'berth');
  }

  init(args: string[], env?) {
    const outside = ['--webhook-url', `https://${this.address}`, '--out', this.out];
    return berth(['init', '--kubeconfig', this.plane.kubeconfig, ...outside, ...args], { env });
  }

  /** Applies each object, and then its status if it has one. */
  async apply(...objects) {
    const discovery = new Discovery(this.admin);
    let stored: unknown;
    for (const { status, ...object } of objects) {
      const kind = await discovery.kindOf(object);
      stored = await this.admin.apply(kind, object, { fieldManager: 'test' });
      if (status) stored = await this.admin.patch(kind, object.metadata, { status }, { subresource: 'status' });
    }
    return stored;
  }

  get(kind, key: string) {
    return this.admin.get(kind, refOf(key));
  }

  async names(kind) {
    return (await this.admin.list(kind)).items.map(({ metadata }) => metadata.name);
  }

  async close() {
    await this.admin.close();
    await this.plane.stop();
  }
}

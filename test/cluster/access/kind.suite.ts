import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { Clusters } from '../../../src/api/cluster.ts';
import { ADOPT, kindNameOf } from '../../../src/providers/kind.ts';
import { cluster, provider } from '../../support/objects.ts';
import { access, onCluster } from './fixture.ts';
import { clusterReason, condition, grantOf, landscape } from './shared-landscape.ts';

export function kindSuite() {
  let dir: string;
  const calls = async () => (await readFile(join(dir, 'calls'), 'utf8')).trim().split('\n');

  /** Stands in for the program, which needs a container engine. Each of its clusters is a file. */
  async function installKind(prelude = '') {
    const script = `#!/bin/sh
cd "$(dirname "$0")" && echo "$*" >> calls
${prelude}
case "$1 $2" in
  'get clusters') ls clusters ;;
  'get kubeconfig') cat '${landscape.plane.kubeconfig}' ;;
  'create cluster') cat > "clusters/\${3#--name=}" ;;
  'delete cluster') rm -f "clusters/\${3#--name=}" ;;
esac`;
    await writeFile(join(dir, 'kind'), script, { mode: 0o755 });
    vi.stubEnv('PATH', `${dir}${delimiter}${process.env.PATH}`);
  }

  beforeAll(async () => {
    dir = join(landscape.plane.dir, 'kind');
    await mkdir(join(dir, 'clusters'), { recursive: true });
    await landscape.create(provider('kind', { builtIn: 'kind' }));
  });

  test('is created from its spec, grants access, and is deleted with its Cluster', async () => {
    await installKind();
    const spec = { class: 'kind', kubernetes: { version: '1.34' }, networking: { serviceCIDR: '10.9.0.0/16' } };
    const name = kindNameOf(await landscape.create(cluster('made', spec)));
    await landscape.create(access('made', onCluster('default/made')));
    await grantOf('made');
    expect(await calls()).toContainEqual(
      expect.stringMatching(/^create cluster .* --config=- --image=kindest\/node:v1\.34\.0$/),
    );
    const config = JSON.parse(await readFile(join(dir, 'clusters', name), 'utf8'));
    expect(config.networking).toEqual({ serviceSubnet: '10.9.0.0/16' });
    await landscape.remove(Clusters, 'made');
    expect(existsSync(join(dir, 'clusters', name))).toBe(false);
  });

  test('is adopted by name, and never created for a name that is not there', async () => {
    await installKind();
    await writeFile(join(dir, 'clusters', 'mine'), '');
    await landscape.create(cluster('adopted', { class: 'kind' }, { annotations: { [ADOPT]: 'mien' } }));
    await expect.poll(() => clusterReason('adopted')).toBe('NotFound');
    await landscape.patch(Clusters, 'adopted', { metadata: { annotations: { [ADOPT]: 'mine' } } });
    await expect.poll(() => clusterReason('adopted')).toBe('Reachable');
    expect((await calls()).filter((call) => /^create .*--name=mi/.test(call))).toEqual([]);
    await landscape.remove(Clusters, 'adopted');
  });

  test("shows the program's failure, and can still be deleted", async () => {
    await installKind(`printf 'ERROR: failed\\n\\nCommand Output: no engine\\n' >&2; exit 1`);
    await landscape.create(cluster('failing', { class: 'kind' }));
    await expect
      .poll(() => condition(Clusters, 'failing'))
      .toMatchObject({ message: 'kind get clusters failed: no engine' });
    await landscape.remove(Clusters, 'failing');
  });
}

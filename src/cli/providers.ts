import type { Connection } from '../kube/connection.ts';
import { builtInProvider } from '../providers/built-in.ts';
import { existingDriver } from '../providers/existing.ts';
import { HostedDriver } from '../providers/hosted/driver.ts';
import { KindDriver } from '../providers/kind.ts';
import { LocalDriver } from '../providers/local.ts';
import type { Controller } from '../runtime/controller.ts';
import type { Images } from '../sets/model/values.ts';
import type { State } from '../state/state.ts';

export interface ProviderOptions {
  clustersDir: string;
  maxLocalClusters: number;
}

export function builtInProviders(
  options: ProviderOptions,
  platform: Connection,
  images: Images,
): Record<string, Controller<State>> {
  const local = { dir: options.clustersDir, maxClusters: options.maxLocalClusters };
  return {
    existing: builtInProvider('existing', existingDriver(platform)),
    hosted: builtInProvider(
      'hosted',
      (state, _wake, leading) => new HostedDriver(Boolean(images.berth), state, leading),
    ),
    kind: builtInProvider('kind', (state, wake, leading) => new KindDriver(options.clustersDir, state, wake, leading)),
    local: builtInProvider('local', (state, wake) => new LocalDriver(local, state, wake)),
  };
}

import type { Connection } from '../kube/connection.ts';
import type { Controller } from '../state/state.ts';
import { builtInProvider } from './built-in.ts';
import { existingDriver } from './existing.ts';
import { KindDriver } from './kind.ts';
import { LocalDriver } from './local.ts';

export interface ProviderOptions {
  clustersDir: string;
  maxLocalClusters: number;
}

export function builtInProviders(options: ProviderOptions, platform: Connection): Record<string, Controller> {
  const local = { dir: options.clustersDir, maxClusters: options.maxLocalClusters };
  return {
    existing: builtInProvider('existing', existingDriver(platform)),
    kind: builtInProvider('kind', (state, wake, leading) => new KindDriver(options.clustersDir, state, wake, leading)),
    local: builtInProvider('local', (state, wake) => new LocalDriver(local, state, wake)),
  };
}

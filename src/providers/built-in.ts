import type { BuiltIn } from '../api/cluster-provider.ts';
import type { Controller } from '../state/state.ts';
import { runGrants } from './access/grants.ts';
import { runClusters } from './clusters.ts';
import type { DriverFactory } from './driver.ts';
import { runLeftovers } from './leftovers.ts';
import { runProfiles } from './profiles.ts';

/** Serves every ClusterProvider whose `spec.builtIn` names this driver, and the Clusters of its class. */
export function builtInProvider(builtIn: BuiltIn, createDriver: DriverFactory): Controller {
  return async (state, leading) => {
    const { driver, done } = runClusters(builtIn, createDriver, state, leading);
    try {
      await Promise.all([
        done,
        runProfiles(builtIn, driver, state, leading),
        driver.leftovers && runLeftovers(builtIn, driver, state, leading),
        runGrants(builtIn, driver, state, leading),
      ]);
    } finally {
      await driver.close?.();
    }
  };
}

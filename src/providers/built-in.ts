import { Granter } from '../access/granter.ts';
import { grantController } from '../access/grants.ts';
import { sweepController } from '../access/sweeps.ts';
import type { BuiltIn } from '../api/cluster-provider.ts';
import type { Controller } from '../runtime/controller.ts';
import { together } from '../runtime/controller.ts';
import { Changes } from '../runtime/watch.ts';
import type { State } from '../state/state.ts';
import { clusterController } from './clusters.ts';
import type { DriverFactory } from './driver.ts';
import { leftoverController } from './leftovers.ts';
import { profileController } from './profiles.ts';

/** Serves every ClusterProvider whose `spec.builtIn` names this driver, and the Clusters of its class. */
export function builtInProvider(builtIn: BuiltIn, createDriver: DriverFactory): Controller<State> {
  return async (state, leading) => {
    const progress = new Changes<string>();
    const driver = createDriver(state, (key) => progress.tell(key), leading);
    const granter = new Granter(driver, state, leading);
    const controllers = together(
      clusterController(builtIn, driver, progress),
      profileController(builtIn, driver),
      grantController(builtIn, driver, granter),
      sweepController(builtIn, granter),
      ...(driver.leftovers ? [leftoverController(builtIn, driver)] : []),
    );
    await controllers(state, leading).finally(() => driver.close?.());
  };
}

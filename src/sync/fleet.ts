import type { Controller } from '../state/state.ts';

export function fleetSync(): Controller {
  return async () => {};
}

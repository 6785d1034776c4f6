import type { Controller } from '../../state/state.ts';

export function controlPlanes(): Controller {
  return async () => {};
}

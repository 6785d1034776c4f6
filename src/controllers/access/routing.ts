import type { Controller } from '../../state/state.ts';

export function accessRouting(): Controller {
  return async () => {};
}

import type { Controller } from '../../state/state.ts';

export function providerInstalls(_options: { environment: string }): Controller {
  return async () => {};
}

import type { Controller } from '../state/state.ts';

export function continuousAudit(): Controller {
  return async () => {};
}

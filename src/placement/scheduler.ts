import { type Controller, together } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';
import { binder } from './binder.ts';
import { classResolver } from './class-resolver.ts';
import { inUseMarker } from './in-use.ts';
import { placer } from './placer.ts';
import { ORPHAN_GRACE_MS } from './sweeper.ts';

/** Everything that takes a stored request to `Granted`, and releases it again. */
export function scheduler(orphanGraceMs: number = ORPHAN_GRACE_MS): Controller<State> {
  return together(placer, binder(orphanGraceMs), classResolver, inUseMarker);
}

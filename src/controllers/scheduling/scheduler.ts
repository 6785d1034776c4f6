import type { Controller } from '../../state/state.ts';
import { runInUseMarks } from '../in-use/marks.ts';
import { runBinder } from './binder.ts';
import { runClassResolver } from './class-resolver.ts';
import { runPlacer } from './placer.ts';
import { ORPHAN_GRACE_MS } from './sweeper.ts';

/** Everything that takes a stored request to `Granted`, and releases it again. */
export function scheduler(orphanGraceMs: number = ORPHAN_GRACE_MS): Controller {
  return async (state, leading) => {
    await Promise.all([
      runPlacer(state, leading),
      runBinder(state, leading, orphanGraceMs),
      runClassResolver(state, leading),
      runInUseMarks(state, leading),
    ]);
  };
}

import type { KubeObject } from '../api/meta.ts';
import type { Problem } from '../api/problems.ts';
import type { Violation } from '../landscape/rules/rule.ts';
import type { State } from '../state/state.ts';
import type { Answer, Trail } from './answer.ts';
import type { Call } from './review.ts';

/** No Policy lowers these. */
export interface Objections {
  problems?: Problem[];
  violations?: Violation[];
  /** Shown with an answer that admits. */
  warnings?: string[];
  /** What the trail is to say of a write that is admitted. */
  trail?: Pick<Trail, 'uninstalls'>;
}

/**
 * A check that cannot be a pure rule, because it depends on the caller or needs a read. It sees every create and
 * update with a well-formed spec, or every delete, and passes over kinds that are not its own.
 */
export type Guard = (call: Call, state: State) => Promise<Objections | undefined>;

/** A feature's part in admission. Each function passes over the kinds that are not its own. */
export interface Hook {
  /** Gives the whole answer to the mutating call for a new object. */
  create?(call: Call, state: State, holdsLease: () => boolean): Promise<Answer> | undefined;
  /** Changes an object that has been completed. */
  mutate?(call: Call, object: KubeObject, state: State): Promise<KubeObject>;
  guards?: Guard[];
  deletionGuards?: Guard[];
}

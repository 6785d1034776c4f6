/** The time of day, for what is stored or compared with stored times. Waits use `performance.now`, which never jumps. */
export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
}

export const systemClock: Clock = { now: () => Date.now() };

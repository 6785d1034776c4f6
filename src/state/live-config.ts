import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_CONFIG, type OperatorConfig } from '../api/operator-config.ts';
import type { Purpose } from '../api/purpose.ts';
import { Changes } from '../runtime/watch.ts';

/** The last good configuration. Read `current` at each use: a reload replaces it. */
export class LiveConfig extends Changes {
  current: OperatorConfig = DEFAULT_CONFIG;
  /** What its purpose mappings ask for. */
  purposes: readonly Purpose[] = [];
  merged: unknown;

  /** Says whether anything changed. Only then are the listeners told. */
  load({ settings, purposes, merged }: { settings: OperatorConfig; purposes: Purpose[]; merged: unknown }): boolean {
    this.merged = merged;
    if (isDeepStrictEqual([settings, purposes], [this.current, this.purposes])) return false;
    this.purposes = purposes;
    this.set(settings);
    return true;
  }

  set(config: OperatorConfig): void {
    this.current = config;
    this.tell();
  }
}

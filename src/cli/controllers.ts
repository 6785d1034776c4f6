import { scheduler } from '../controllers/scheduler.ts';
import type { Connection } from '../kube/connection.ts';
import { builtInProvider } from '../providers/built-in.ts';
import { existingDriver } from '../providers/existing.ts';
import { LocalDriver } from '../providers/local.ts';
import type { Controller } from '../state/state.ts';

export interface ControllerOptions {
  /** Absent is all. */
  controllers?: string[];
  clustersDir: string;
  maxLocalClusters: number;
  orphanGraceMs?: number;
}

/** The controllers that `--controllers` names. */
export function chooseControllers(options: ControllerOptions, platform: Connection): Controller[] {
  const local = { dir: options.clustersDir, maxClusters: options.maxLocalClusters };
  const all = new Map<string, Controller>([
    ['scheduler', scheduler(options.orphanGraceMs)],
    ['existing', builtInProvider('existing', existingDriver(platform.server))],
    ['local', builtInProvider('local', (state, wake) => new LocalDriver(local, state, wake))],
  ]);
  return [...new Set(options.controllers ?? all.keys())].map((name) => {
    const controller = all.get(name);
    if (!controller) throw new Error(`There is no controller "${name}". Choose among ${[...all.keys()].join(', ')}.`);
    return controller;
  });
}

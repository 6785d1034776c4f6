import { env } from 'node:process';
import { continuousAudit } from '../audit/continuous.ts';
import { accessRouter } from '../controllers/access/routing.ts';
import { controlPlanes } from '../controllers/control-planes/control-planes.ts';
import { providerInstalls } from '../controllers/installs/installs.ts';
import { scheduler } from '../controllers/scheduling/scheduler.ts';
import { keepControlPlaneServiceRetired } from '../install/takeover.ts';
import type { Connection } from '../kube/connection.ts';
import { builtInProviders, type ProviderOptions } from '../providers/providers.ts';
import type { Controller } from '../runtime/controller.ts';
import { together } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';
import { type FleetOptions, fleetSync } from '../sync/fleet.ts';
import { tenantController } from '../sync/tenants.ts';

export interface ControllerOptions extends ProviderOptions, FleetOptions {
  /** Absent is all. */
  controllers?: string[];
  /** The landscape's name, which providers are told. */
  environment?: string;
  orphanGraceMs?: number;
}

/** The controllers that `--controllers` names. The first three have the Go operator's names. */
export function chooseControllers(options: ControllerOptions, platform: Connection): Controller<State>[] {
  const images = options.images ?? { berth: env.BERTH_IMAGE, scheduler: env.BERTH_SCHEDULER_IMAGE };
  const all = new Map<string, Controller<State>>([
    ['scheduler', scheduler(options.orphanGraceMs)],
    ['deploymentcontroller', providerInstalls({ environment: options.environment ?? 'default' })],
    ['accessrequest', accessRouter],
    ['controlplane', together(controlPlanes, keepControlPlaneServiceRetired)],
    ['sync', together(fleetSync({ ...options, images }), tenantController)],
    ['audit', continuousAudit()],
    ...Object.entries(builtInProviders(options, platform, images)),
  ]);
  return [...new Set(options.controllers ?? all.keys())].map((name) => {
    const controller = all.get(name);
    if (!controller) throw new Error(`There is no controller "${name}". Choose among ${[...all.keys()].join(', ')}.`);
    return controller;
  });
}

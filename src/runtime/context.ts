import type { Logger } from 'pino';
import type { KubeClient } from '../kube/client.ts';
import { Cache } from './cache.ts';
import { type Clock, systemClock } from './clock.ts';
import { EventRecorder } from './events.ts';

/** What the controllers of one cluster share. */
export interface Context {
  client: KubeClient;
  cache: Cache;
  events: EventRecorder;
  log: Logger;
  clock: Clock;
}

/** Its cache follows the cluster until `signal` aborts. */
export function contextFor(client: KubeClient, log: Logger, signal: AbortSignal, clock = systemClock): Context {
  const events = new EventRecorder(client, { component: 'berth', log });
  return { client, cache: new Cache({ client, log, clock }, signal), events, log, clock };
}

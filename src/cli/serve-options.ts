import type { CertificateMode } from '../install/certificate-source.ts';
import type { Address } from '../kube/listener.ts';
import type { ConfigSources } from '../openmcp/config-sources.ts';
import type { Clock } from '../runtime/clock.ts';
import type { State } from '../state/state.ts';
import type { ControllerOptions } from './controllers.ts';

export const SERVE_DEFAULTS = {
  /** Longer than the kubelet takes to update a mounted Secret, and than a stalled watch goes unnoticed. */
  caSettle: 120,
  /** An API server lets 600 requests run at once by default. */
  maxCallsInFlight: 1000,
};

export interface ServeOptions extends ControllerOptions, ConfigSources {
  /** `mounted` by default. */
  certificates?: CertificateMode;
  certDir: string;
  /** Seconds for which a new CA is trusted before it is used. */
  caSettle?: number;
  listen: Address;
  advertiseHost?: string;
  healthProbeBindAddress?: Address;
  metricsBindAddress?: Address;
  maxCallsInFlight?: number;
  /** Seconds to serve on after being told to stop. None by default. */
  shutdownDelay?: number;
  /** Who this replica is in the Lease. A restart under the same identity takes the Lease over at once. */
  identity?: string;
  holdMs?: number;
  clock?: Clock;
  pathSecretMs?: number;
  /** Called each time this replica wins the Lease. */
  onLeading?: (state: State) => void;
}

import type { LocalCluster, StockedLandscape } from '../../../support/stocked.ts';

export interface Fixture {
  landscape: StockedLandscape;
  shop: LocalCluster;
}

import type { Observation } from '../../api/conditions.ts';
import { refusalOfPods, troubleOf } from '../../landscape/pod-trouble.ts';
import type { Seen } from './seen.ts';

/** What keeps a cluster from being as its spec says. */
export type Obstacle = Pick<Observation, 'reason' | 'message'>;

/** The worst that the namespace shows. `awaited` are the sets that it must have by now. */
export function obstacleIn({ reports, pods, deployments }: Seen, awaited: string[]): Obstacle | undefined {
  const failed = reports.find(({ state }) => state === 'Failed');
  if (failed) return { reason: 'SetFailed', message: `ResourceSet ${failed.name}: ${failed.messages?.[0]}` };
  const trouble = deployments.map(refusalOfPods).find(Boolean) ?? troubleOf(pods);
  if (trouble) return { reason: 'PodFailing', message: trouble };

  const unfinished = reports.find(({ state, unhealthy }) => state === 'Waiting' || unhealthy);
  const name = unfinished?.name ?? awaited.find((set) => !reports.some((report) => report.name === set));
  const what = unfinished?.messages?.[0] ?? unfinished?.unhealthy?.[0] ?? 'is not applied yet';
  return name ? { reason: 'Starting', message: `ResourceSet ${name}: ${what}` } : undefined;
}

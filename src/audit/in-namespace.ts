import { keyOf, refOf } from '../api/meta.ts';
import type { Landscape } from '../landscape/landscape.ts';
import type { Report } from './report.ts';
import type { Status } from './status.ts';

// What -n leaves: the namespace's own objects, and the clusters that its requests are on.

export function statusIn(namespace: string, status: Status, landscape: Landscape): Status {
  const requests = [...landscape.requests.values()].filter((request) => request.namespace === namespace);
  const used = new Set(requests.map(({ target }) => target));
  return {
    ...status,
    clusters: status.clusters.filter((cluster) => cluster.namespace === namespace || used.has(keyOf(cluster))),
    waiting: status.waiting.filter((request) => request.namespace === namespace),
  };
}

export function reportIn(namespace: string, report: Report, landscape: Landscape): Report {
  const isHere = (key: string): boolean => refOf(key).namespace === namespace;
  const findings = report.findings.filter(({ object }) => object.namespace === namespace);
  const clusters = report.clusters.filter(({ cluster, requests }) => isHere(cluster) || requests.some(isHere));
  const violations = findings.filter(({ severity }) => severity === 'violation').length;
  return {
    ...report,
    summary: {
      violations,
      notices: findings.length - violations,
      clusters: clusters.length,
      requests: [...landscape.requests.keys()].filter(isHere).length,
    },
    findings,
    access: report.access.filter(({ request }) => isHere(request)),
    clusters,
  };
}

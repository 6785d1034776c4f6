import { clusterKind, headOf, type KubeObject, namespacedKind } from '../api/meta.ts';
import { type Finding, inOrder } from './findings/finding.ts';

type Verdict = 'pass' | 'fail' | 'warn' | 'error' | 'skip';

interface Result {
  source: string;
  policy: string;
  category: string;
  result: Verdict;
  severity: 'high' | 'medium' | 'low' | 'info';
  message: string;
  resources: Finding['object'][];
  properties?: Record<string, string>;
}

export interface OpenReport extends KubeObject {
  source: string;
  summary: Record<Verdict, number>;
  results: Result[];
}

const apiVersion = 'openreports.io/v1alpha1';
export const Reports = namespacedKind<OpenReport>(apiVersion, 'Report', 'reports');
export const ClusterReports = clusterKind<OpenReport>(apiVersion, 'ClusterReport', 'clusterreports');

/** The name of every report, and the source of every result. */
export const REPORT_NAME = 'berth';

/** Together, these keep a report well under what etcd stores in one object. */
export const MAX_RESULTS = 250;
const MAX_MESSAGE = 1000;

const SEVERITIES = { Deny: 'high', Warn: 'medium', Audit: 'low' } as const;

/** A Report for each namespace with findings, and always the ClusterReport. Equal findings give equal reports. */
export function openReportsOf(findings: readonly Finding[]): OpenReport[] {
  const reports = new Map<string | undefined, OpenReport>([[undefined, emptyReport(undefined)]]);
  for (const finding of inOrder(findings)) {
    const { namespace } = finding.object;
    const report = reports.get(namespace) ?? emptyReport(namespace);
    reports.set(namespace, report);
    report.summary[verdictOf(finding)]++;
    if (report.results.length < MAX_RESULTS) report.results.push(resultOf(finding));
  }
  return [...reports.values()];
}

function emptyReport(namespace: string | undefined): OpenReport {
  const labels = { 'app.kubernetes.io/managed-by': REPORT_NAME };
  return {
    ...headOf(namespace ? Reports : ClusterReports, { name: REPORT_NAME, namespace, labels }),
    source: REPORT_NAME,
    summary: { pass: 0, fail: 0, warn: 0, error: 0, skip: 0 },
    results: [],
  };
}

function verdictOf({ severity, rule }: Finding): Verdict {
  if (severity === 'violation') return 'fail';
  return rule === 'exception-in-use' ? 'skip' : 'warn';
}

function resultOf(finding: Finding): Result {
  const { severity, rule, action, message, advice, object } = finding;
  const { namespace, ...clusterScoped } = object;
  return {
    source: REPORT_NAME,
    policy: rule,
    category: severity,
    result: verdictOf(finding),
    severity: action ? SEVERITIES[action] : 'info',
    // Cut between characters: the API server would store half of one as another, which would look like a change.
    message: [...`${message}. ${advice}`].slice(0, MAX_MESSAGE).join(''),
    resources: [namespace ? object : clusterScoped],
    ...(action && { properties: { action } }),
  };
}

import { keyOf } from '../../api/meta.ts';
import { counted } from '../../landscape/phrases.ts';
import type { Finding } from '../findings/finding.ts';
import type { Report } from '../report.ts';

/** The tables of a report, the same in a terminal and on the page. */
export interface Section {
  title: string;
  header: string[];
  rows: string[][];
}

export function sectionsOf({ findings, placements, access, unchecked }: Report): Section[] {
  const located = findings.some(({ source }) => source);
  const common = ['OBJECT', ...(located ? ['SOURCE'] : []), 'MESSAGE'];
  const cells = ({ object, source = '', message, advice }: Finding): string[] => [
    `${object.kind} ${keyOf(object)}`,
    ...(located ? [source] : []),
    `${message.replace(/\.$/, '')}. ${advice}`,
  ];
  const sections: Section[] = [
    {
      title: 'Violations',
      header: ['VIOLATION', 'ACTION', ...common],
      rows: findings.flatMap((finding) => (finding.action ? [[finding.rule, finding.action, ...cells(finding)]] : [])),
    },
    {
      title: 'Notices',
      header: ['NOTICE', ...common],
      rows: findings.flatMap((finding) => (finding.action ? [] : [[finding.rule, ...cells(finding)]])),
    },
    {
      title: 'Where the requests would go',
      header: ['REQUEST', 'OUTCOME', 'CLUSTER'],
      rows: placements.map(({ request, outcome, cluster = '', newCluster }) => [
        request,
        outcome,
        newCluster ? `${cluster} (new)` : cluster,
      ]),
    },
    {
      title: 'Access',
      header: ['ACCESS TO', 'REQUEST', 'PHASE', 'UNTIL', 'HOLDER', 'RIGHTS'],
      rows: access.map(({ cluster = '', request, phase = '', until, ttl, holders, rights }) => [
        cluster,
        request,
        phase,
        until ?? (ttl ? `${ttl} after creation` : 'no end'),
        holders.join(', '),
        rights.join(', '),
      ]),
    },
    { title: 'Not checked', header: ['NOT CHECKED'], rows: unchecked.map((sentence) => [sentence]) },
  ];
  return sections.filter(({ rows }) => rows.length > 0);
}

export function summaryOf({ mode, summary: { violations, notices, clusters, requests } }: Report): string {
  const found = `${counted(violations, 'violation')} and ${counted(notices, 'notice')}`;
  const size = `${counted(clusters, 'cluster')} and ${counted(requests, 'request')}`;
  return mode === 'changes' ? `The files would add ${found}, among ${size}.` : `${found} among ${size}.`;
}

import type { Report } from '../report.ts';
import { table } from '../table.ts';
import { sectionsOf, summaryOf } from './tables.ts';

export function reportText(report: Report): string {
  return [...sectionsOf(report).map(({ header, rows }) => table(header, rows)), `${summaryOf(report)}\n`].join('\n');
}

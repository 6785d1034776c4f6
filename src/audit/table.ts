import { colourOf, painted } from './colour.ts';

/** Columns as kubectl prints them. Text from objects cannot move the cursor or start a row of its own. */
export function table(header: string[], rows: string[][], colour = false): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ') || '-'));
  const widths = header.map((_, column) => cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  const shown = (cell: string, column: number, isHeader: boolean): string =>
    painted(cell, colour && !isHeader && colourOf(header[column] ?? '', cell)) +
    ''.padEnd((widths[column] ?? 0) - cell.length);
  return cells
    .map((row, index) => row.map((cell, column) => shown(cell, column, index === 0)).join('   '))
    .map((line) => `${line.trimEnd()}\n`)
    .join('');
}

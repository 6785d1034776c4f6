import { styleText } from 'node:util';

export type Colour = 'red' | 'yellow' | 'green';

/** Whether there is colour is for the caller to say: `styleText` alone would let FORCE_COLOR into a pipe. */
export function painted(text: string, colour: Colour | false | undefined): string {
  return colour ? styleText(colour, text, { validateStream: false }) : text;
}

const STATE_COLUMNS = ['ACTION', 'HEALTHY', 'OUTCOME', 'PHASE', 'READY', 'STATE', 'SYNC'];

const STATES: [Colour, RegExp][] = [
  ['green', /^(Ready|Granted|Applied|placed|yes)$/],
  ['red', /^(Deny|Denied|Failed|refused)$/],
  ['yellow', /^(Warn|Pending|Progressing|Terminating|Waiting|Pruning|Paused|waits|no)$|Unschedulable$/],
];

/** Only verdicts and states have one. The column counts, so that a cluster named "yes" stays plain. */
export function colourOf(column: string, cell: string): Colour | undefined {
  if (column === 'VIOLATION' || column === 'BY') return 'red';
  if (column === 'NOTICE') return 'yellow';
  return STATE_COLUMNS.includes(column) ? STATES.find(([, words]) => words.test(cell))?.[0] : undefined;
}

/** One line of the benchmark's report. */
export interface Row {
  work: string;
  measured: string;
  target: string;
  /** Absent where there is nothing to judge by. */
  met?: boolean;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}

export interface Comparison {
  ratio: number;
  text: string;
}

/** The ratio of two sides' samples at one percentile, with its spread over the rounds. */
export function compare(side: number[][], base: number[][], { share = 0.5, unit = 'ms' } = {}): Comparison {
  const [mine, theirs] = [side, base].map((rounds) => percentile(rounds.flat(), share));
  const byRound = side.map((round, i) => percentile(round, share) / percentile(base[i], share));
  const [ratio, least, most] = [mine / theirs, Math.min(...byRound), Math.max(...byRound)].map(figure);
  return {
    ratio: mine / theirs,
    text: `${ratio}× (${least}–${most}): ${figure(mine)} to ${figure(theirs)} ${unit}`,
  };
}

export function ratioAtMost(limit: number, work: string, { ratio, text }: Comparison): Row {
  return { work, measured: text, target: `${limit}×`, met: ratio <= limit };
}

export function memoryUnder(limit: number, work: string, mb: number): Row {
  return { work, measured: `${mb.toFixed(0)} MB`, target: `${limit} MB`, met: mb < limit };
}

export interface Cost {
  seconds: number;
  mb: number;
}

/** Ten times the work may cost twelve times the time and memory. */
export function tenfold(work: string, whole: Cost, tenth: Cost): Row {
  const [time, memory] = [whole.seconds / tenth.seconds, whole.mb / tenth.mb];
  const costs = [whole, tenth].map(({ seconds, mb }) => `${figure(seconds)} s and ${figure(mb)} MB`).join(' to ');
  const measured = `${figure(time)}× the time, ${figure(memory)}× the memory: ${costs}`;
  return { work, measured, target: '12×', met: time <= 12 && memory <= 12 };
}

function figure(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

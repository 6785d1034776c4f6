import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../../src/kube/errors.ts';
import { type Outcome, WorkQueue } from '../../../src/runtime/queue.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const advance = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const takes = (ms: number) => () => new Promise<Outcome>((resolve) => setTimeout(() => resolve(undefined), ms));

function setUp(work: (key: string, call: number) => Promise<Outcome> = async () => undefined, workers = 2) {
  const calls: string[] = [];
  const times: number[] = [];
  const levels: string[] = [];
  const log = pino(
    { level: 'debug' },
    { write: (line) => levels.push(pino.levels.labels[JSON.parse(line).level] ?? '') },
  );
  const reconcile = (key: string) => {
    times.push(Date.now());
    return work(key, calls.push(key));
  };
  const queue = new WorkQueue({ name: 'test', log, workers, reconcile });
  const stop = new AbortController();
  return { queue, calls, times, levels, stop, run: () => queue.run(stop.signal) };
}

test('keeps keys added before it runs, in order and once each', async () => {
  const { queue, calls, run } = setUp();
  for (const key of 'abacb') queue.add(key);
  await advance(10);
  expect([calls, queue.size]).toEqual([[], 3]);
  void run();
  await advance(10);
  expect([calls, queue.size]).toEqual([['a', 'b', 'c'], 0]);
});

test('add never reconciles synchronously, and wakes a queue that ran empty', async () => {
  const { queue, calls, run } = setUp();
  void run();
  queue.add('a');
  await advance(10);
  queue.add('b');
  expect(calls).toEqual(['a']);
  await advance(10);
  expect(calls).toEqual(['a', 'b']);
});

test('runs no more keys at once than it has workers', async () => {
  const { queue, calls, run } = setUp(takes(100));
  void run();
  for (const key of 'abc') queue.add(key);
  await advance(50);
  expect(calls).toEqual(['a', 'b']);
  await advance(100);
  expect(calls).toEqual(['a', 'b', 'c']);
});

test('adds during work, even from reconcile itself, run the key once more afterwards', async () => {
  const { queue, calls, run } = setUp((key, call) => {
    if (call === 1) queue.add(key);
    return takes(100)();
  });
  void run();
  queue.add('a');
  await advance(30);
  queue.add('a');
  await advance(30);
  expect(calls).toEqual(['a']);
  await advance(1_000);
  expect(calls).toEqual(['a', 'a']);
});

test('the earliest delay wins', async () => {
  const { queue, calls, run } = setUp();
  void run();
  for (const ms of [500, 100, 300]) queue.addAfter('a', ms);
  await advance(90);
  expect(calls).toEqual([]);
  await advance(20);
  expect(calls).toEqual(['a']);
  await advance(1_000);
  expect(calls).toEqual(['a']);
});

test.each([60_000, 90 * 86_400_000])('comes back after %d ms when asked to', async (againAfterMs) => {
  const { queue, calls, run } = setUp(async (_, call) => (call === 1 ? { againAfterMs } : undefined));
  void run();
  queue.add('a');
  await advance(59_000);
  expect(calls).toHaveLength(1);
  await advance(againAfterMs);
  expect(calls).toHaveLength(2);
});

test('backs off from 10 ms to 30 s, and from the start after a success', async () => {
  const { queue, times, run } = setUp(async (_, call) => {
    if (call === 15) return { againAfterMs: 1_000 };
    if (call < 17) throw new Error('broken');
  });
  void run();
  queue.add('a');
  await advance(200_000);
  const gaps = times.slice(1).map((time, index) => Math.round((time - (times[index] ?? 0)) / 10) * 10);
  expect(gaps).toEqual([10, 20, 40, 80, 160, 320, 640, 1280, 2560, 5120, 10240, 20480, 30000, 30000, 1000, 10]);
});

test.each([
  [new ApiError(409, 'Conflict', 'stale'), 'debug'],
  [new ApiError(403, 'Forbidden', 'no'), 'warn'],
  [new TypeError('a bug'), 'warn'],
])('logs "%s" at %s, and retries', async (error, level) => {
  const { queue, calls, levels, run } = setUp((_, call) => {
    if (call === 1) throw error;
    return Promise.resolve(undefined);
  });
  void run();
  queue.add('a');
  await advance(100);
  expect([calls, levels]).toEqual([['a', 'a'], [level]]);
});

test('on abort it finishes the work in flight, starts no more and leaves no timer', async () => {
  const { queue, calls, stop, run } = setUp(takes(100), 1);
  const ended = vi.fn();
  void run().then(ended);
  queue.add('a');
  queue.add('b');
  queue.addAfter('c', 60_000);
  await advance(10);
  stop.abort();
  await advance(10);
  expect(ended).not.toHaveBeenCalled();
  await advance(200);
  expect(ended).toHaveBeenCalled();
  expect([calls, vi.getTimerCount()]).toEqual([['a'], 0]);
});

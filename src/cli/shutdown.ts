/**
 * `work`'s signal aborts at the first Ctrl-C, SIGTERM or closed terminal, and work that this cuts short has not failed.
 * Repeats are ignored: make and npm pass each one on again.
 */
export async function untilShutdown(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const shutdown = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => shutdown.abort());
  await work(shutdown.signal).catch((error: unknown) => {
    if (!shutdown.signal.aborted) throw error;
  });
}

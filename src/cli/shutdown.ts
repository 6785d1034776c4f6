/** Aborts at the first Ctrl-C, SIGTERM or closed terminal. Repeats are ignored: make and npm pass each one on again. */
function shutdownSignal(): AbortSignal {
  const shutdown = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => shutdown.abort());
  return shutdown.signal;
}

/** Work that a shutdown cut short has not failed. */
export async function untilShutdown(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const signal = shutdownSignal();
  await work(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
}

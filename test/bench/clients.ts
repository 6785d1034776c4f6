import pLimit from 'p-limit';

export const CLIENTS = 16;

/** Does the work for each item, as that many clients would between them. */
export function amongClients<T, R>(items: Iterable<T>, work: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(CLIENTS);
  return Promise.all([...items].map((item) => limit(work, item)));
}

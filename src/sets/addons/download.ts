import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf } from '../../kube/errors.ts';

const TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Fetches over https only, also after a redirect, since what it brings is run in clusters. Honours HTTPS_PROXY. */
export async function download<T>(first: URL, read: (body: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T> {
  const dispatcher = new EnvHttpProxyAgent();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const failure = (why: string): Error => new Error(`${shownUrl(first)}: ${why}`);

  async function follow(url: URL, redirectsLeft: number): Promise<Response> {
    if (url.protocol !== 'https:' || url.username || url.password) {
      const what = url === first ? 'is not' : `leads to ${shownUrl(url)}, which is not`;
      throw failure(`${what} an https URL without a user name. Save the file and import that.`);
    }
    const response = await fetch(url, { dispatcher, signal, redirect: 'manual' });
    const next = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!next) return response;
    if (redirectsLeft === 0) throw failure(`redirects more than ${MAX_REDIRECTS} times. Check the URL.`);
    await response.body?.cancel();
    return follow(new URL(next, url), redirectsLeft - 1);
  }

  try {
    const { ok, status, headers, body } = await follow(first, MAX_REDIRECTS);
    if (!ok || !body) throw failure(`the server answered ${status}. Check the URL.`);
    if (headers.get('content-type')?.startsWith('text/html')) {
      throw failure('is a web page. Give the URL of the raw file.');
    }
    return await read(body);
  } catch (error) {
    if (signal.aborted) throw failure(`took more than ${TIMEOUT_MS / 1000} s. Save the file and import that.`);
    // This is how fetch reports whatever went wrong on the network.
    if (!(error instanceof TypeError)) throw error;
    throw failure(`${messageOf(error.cause ?? error)}. Try again, or save the file and import that.`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Without the parts that may hold a credential. */
export function shownUrl({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname}`;
}

import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { KeyPair } from '../../src/pki/certificates.ts';
import type { TestPlane } from './control-plane.ts';

export interface Call {
  method: string;
  /** `before` may change it. */
  url: URL;
  isWatch: boolean;
  userAgent?: string;
  /** Answers in the API server's place. */
  refuse(code: number, reason: string, headers?: Record<string, string>): void;
}

/** Passes calls on to the real API server as its admin, and can count, hold, refuse, stall and cut them. */
export class ApiProxy {
  readonly calls: Call[] = [];
  connections = 0;
  keepsTokens = false;
  /** Awaited before a call is passed on. */
  before: (call: Call) => unknown = () => {};
  /** Awaited before its answer is passed back. */
  after: (call: Call) => unknown = () => {};
  readonly #watches = new Map<ServerResponse, IncomingMessage>();
  readonly #plane: TestPlane;
  readonly #server;

  constructor(plane: TestPlane, serving: KeyPair) {
    this.#plane = plane;
    this.#server = createServer(serving, (incoming, outgoing) => void this.#pass(incoming, outgoing));
    // Like the API server, it announces no idle timeout.
    this.#server.keepAliveTimeout = 0;
    this.#server.on('connection', () => this.connections++);
  }

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get openWatches(): number {
    return this.#watches.size;
  }

  get lists(): Call[] {
    return this.calls.filter(({ url }) => url.searchParams.has('limit'));
  }

  /** The open watches stay open, and never say anything again. */
  stallWatches(): void {
    for (const answer of this.#watches.values()) answer.unpipe();
  }

  /** Ends the open watches cleanly, as a server that shuts down does. */
  endWatches(): void {
    this.stallWatches();
    for (const outgoing of this.#watches.keys()) outgoing.end();
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #pass(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '', this.#plane.url);
    const call: Call = {
      method: incoming.method ?? '',
      url,
      isWatch: url.searchParams.has('watch'),
      userAgent: incoming.headers['user-agent'],
      refuse: (code, reason, headers) =>
        outgoing
          .writeHead(code, { 'content-type': 'application/json', ...headers })
          .end(JSON.stringify({ kind: 'Status', code, reason, message: reason })),
    };
    this.calls.push(call);
    await this.before(call);
    if (outgoing.writableEnded || outgoing.destroyed) return;

    const { host: _, ...headers } = incoming.headers;
    // A caller with a token is passed on as itself.
    const credentials = headers.authorization && this.keepsTokens ? {} : this.#plane.admin;
    const upstream = request(url, { method: call.method, headers, ca: this.#plane.ca, ...credentials });
    upstream.on('error', () => outgoing.destroy());
    upstream.on('response', async (answer) => {
      await this.after(call);
      if (outgoing.destroyed) return;
      outgoing
        .writeHead(answer.statusCode ?? 502, { 'content-type': answer.headers['content-type'] ?? '' })
        .flushHeaders();
      answer.pipe(outgoing);
      if (call.isWatch) this.#watches.set(outgoing, answer);
    });
    outgoing.on('close', () => {
      this.#watches.delete(outgoing);
      upstream.destroy();
    });
    incoming.pipe(upstream);
  }
}

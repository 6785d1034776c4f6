import type { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { MAX_REVIEW_BYTES, reviewOf } from '../kube/admission.ts';
import { messageOf } from '../kube/errors.ts';
import type { LiveIdentity } from '../pki/identity.ts';
import type { Lease } from '../runtime/lease.ts';
import type { State } from '../state/state.ts';
import { type Answer, failed } from './answer.ts';
import type { Holder } from './holder.ts';
import type { Hook } from './hook.ts';
import { isReplica } from './identity.ts';
import { refuseExcess } from './input.ts';
import type { AdmissionMetrics } from './metrics.ts';
import { mutate } from './mutate.ts';
import { type Call, parseReview } from './review.ts';
import { logDecision } from './trail.ts';
import { validate } from './validate.ts';

export interface Admission {
  state: State;
  hooks: readonly Hook[];
  lease: Lease;
  identity: LiveIdentity;
  /** Knows the API server by the end of the path that it calls. */
  secrets: { accepts(secret: string): Promise<boolean> };
  maxCallsInFlight: number;
  /** Aborts when the replica is told to stop. It serves on for a while. */
  leaving: AbortSignal;
  metrics?: AdmissionMetrics;
}

/** A review that trickles in must not keep its place among the calls in flight. */
const BODY_MS = 10_000;

/** Large reviews have few places of their own, so that a flood of them fills neither the heap nor the others' places. */
const LARGE_CALL_BYTES = 256 * 1024;
const MAX_LARGE_CALLS = 16;

type Handler = (request: Request, response: Response) => Promise<void>;

/** `/mutate` and `/validate` are for the API server. The same under `/peer` is for other replicas, and never passes on. */
export function admissionRoutes(admission: Admission, holder: Holder): Express {
  const { state, hooks, lease, identity, leaving, metrics } = admission;
  const app = express().disable('x-powered-by').disable('etag');
  const withinLimit = limitCalls(admission);
  const readJson = promisify(express.json({ limit: MAX_REVIEW_BYTES, type: () => true }));
  const webhooks = {
    mutate: (call: Call): Promise<Answer> => mutate(call, hooks, state, () => lease.leading),
    validate: (call: Call): Promise<Answer> => validate(call, hooks, state),
  };

  for (const webhook of ['mutate', 'validate'] as const) {
    const path = `/${webhook}`;
    const reply = async (call: Call): Promise<string> => {
      const answer = await webhooks[webhook](call).catch((err: unknown) => {
        state.log.error({ err, kind: call.kind.kind, key: call.key }, 'Cannot decide on a review');
        return failed(messageOf(err));
      });
      return recorded(call, answer);
    };
    const recorded = (call: Call, answer: Answer): string => {
      // After the answer has gone out.
      setImmediate(() => {
        logDecision(call, webhook, answer, state.log);
        metrics?.decided(call, webhook, answer);
      });
      return JSON.stringify(reviewOf(call.uid, answer));
    };
    const fromApiServer: Handler = async (request, response) => {
      const began = performance.now();
      await readJson(request, response);
      const call = parseReview(request.body);
      const tooLarge = refuseExcess(call);
      if (tooLarge) return sendJson(response, recorded(call, tooLarge));
      const { leading } = lease;
      const holders = leading ? undefined : await holder.ask(`/peer${path}`, request.body, patienceOf(request));
      const review = holders ?? (await reply(call));
      // The API server keeps a connection after our endpoint is gone, and does not repeat a call that breaks on it.
      if (leaving.aborted) response.set('connection', 'close');
      sendJson(response, review);
      metrics?.answered(webhook, leading ? 'leader' : holders ? 'passed' : 'alone', performance.now() - began);
    };
    const fromReplica: Handler = async (request, response) => {
      await readJson(request, response);
      if (lease.leading) sendJson(response, await reply(parseReview(request.body)));
      else response.status(503).type('text').send('This replica does not hold the Lease.\n');
    };
    app.post(`${path}{/:secret}`, onlyApiServer(admission), withinLimit(fromApiServer));
    app.post(`/peer${path}`, onlyReplicas(identity), withinLimit(fromReplica));
  }
  return app.use(explainBadRequest);
}

function sendJson(response: Response, text: string): void {
  response.type('json').send(text);
}

/** The API server says how long it will wait, as in `?timeout=3s`. Kubernetes allows 30 s at most. */
function patienceOf({ query }: Request): number {
  return 1000 * Math.max(1, Math.min(Number.parseInt(String(query.timeout), 10) || 3, 30));
}

/** The refusal is an HTTP error and no verdict, so that `failurePolicy` decides and deletions still pass. */
function limitCalls({ maxCallsInFlight, metrics }: Admission): (handle: Handler) => Handler {
  let [inFlight, largeInFlight] = [0, 0];
  metrics?.watchInFlight(() => inFlight);
  return (handle) => async (request, response) => {
    const large = Number(Number(request.headers['content-length']) > LARGE_CALL_BYTES);
    if (inFlight >= maxCallsInFlight || (large && largeInFlight >= MAX_LARGE_CALLS)) {
      metrics?.overloaded();
      const calls = inFlight >= maxCallsInFlight ? `${inFlight} calls` : `${largeInFlight} large calls`;
      response.status(429).type('text').send(`Berth has ${calls} in flight, which is its limit. Try again.\n`);
      return;
    }
    inFlight++;
    largeInFlight += large;
    const late = setTimeout(() => request.complete || request.destroy(), BODY_MS);
    try {
      await handle(request, response);
    } finally {
      clearTimeout(late);
      inFlight--;
      largeInFlight -= large;
    }
  };
}

function onlyApiServer({ secrets }: Admission): RequestHandler<{ secret?: string }> {
  return async (request, response, next) => {
    if (await secrets.accepts(request.params.secret ?? '')) return next();
    response.status(403).type('text').send('Only the API server, at the registered path, may call this.\n');
  };
}

function onlyReplicas(identity: LiveIdentity): RequestHandler {
  const replicas = new WeakSet<TLSSocket>();
  return (request, response, next) => {
    const socket = request.socket as TLSSocket;
    if (!replicas.has(socket) && socket.authorized && isReplica(identity.current, socket.getPeerCertificate()))
      replicas.add(socket);
    if (replicas.has(socket)) return next();
    // A connection is judged once, and its CA may be trusted by the next.
    response.set('connection', 'close');
    response.status(403).type('text').send("Only a replica, with Berth's certificate, may call this.\n");
  };
}

const explainBadRequest: ErrorRequestHandler = (error: Error & { status?: number }, _request, response, _next) => {
  const { status = 500, message } = error;
  const cause = status === 413 ? `it is larger than ${MAX_REVIEW_BYTES / 1024 / 1024} MiB` : message;
  response.status(status).type('text').send(`Not a usable AdmissionReview: ${cause}\n`);
};

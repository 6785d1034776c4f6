import type { TLSSocket } from 'node:tls';
import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { messageOf } from '../kube/errors.ts';
import type { Lease } from '../kube/lease.ts';
import type { State } from '../state/state.ts';
import { type Answer, failed } from './answer.ts';
import type { Holder } from './holder.ts';
import { type Identity, isReplica } from './identity.ts';
import { mutate } from './mutate.ts';
import { type Call, parseReview } from './review.ts';
import { logDecision } from './trail.ts';
import { validate } from './validate.ts';

/** An update carries two objects, and the API server takes up to 3 MiB for one. */
const MAX_REVIEW_BYTES = 7 * 1024 * 1024;

export interface Admission {
  state: State;
  lease: Lease;
  holder: Holder;
  identity: Identity;
}

/** `/mutate` and `/validate` are for the API server. The same under `/peer` is for other replicas, and never passes on. */
export function admissionRoutes({ state, lease, holder, identity }: Admission): Express {
  const app = express().disable('x-powered-by').disable('etag');
  const json = express.json({ limit: MAX_REVIEW_BYTES, type: () => true });
  const webhooks = {
    mutate: (call: Call): Promise<Answer> => mutate(call, state, () => lease.leading),
    validate: (call: Call): Promise<Answer> => validate(call, state),
  };

  for (const webhook of ['mutate', 'validate'] as const) {
    const path = `/${webhook}`;
    const reply = async (call: Call): Promise<string> => {
      const answer = await webhooks[webhook](call).catch((err: unknown) => {
        state.log.error({ err, kind: call.kind.kind, key: call.key }, 'Cannot decide on a review');
        return failed(messageOf(err));
      });
      logDecision(call, webhook, answer, state.log);
      return JSON.stringify({
        apiVersion: 'admission.k8s.io/v1',
        kind: 'AdmissionReview',
        response: { uid: call.uid, ...answer },
      });
    };
    app.post(path, json, async (request, response) => {
      const call = parseReview(request.body);
      const holders = lease.leading ? undefined : await holder.ask(`/peer${path}`, request.body);
      response.type('json').send(holders ?? (await reply(call)));
    });
    app.post(`/peer${path}`, onlyReplicas(identity), json, async (request, response) => {
      if (lease.leading) response.type('json').send(await reply(parseReview(request.body)));
      else response.status(503).type('text').send('This replica does not hold the Lease.\n');
    });
  }
  return app.use(explainBadRequest);
}

function onlyReplicas(identity: Identity): RequestHandler {
  const replicas = new WeakSet<TLSSocket>();
  return (request, response, next) => {
    const socket = request.socket as TLSSocket;
    if (!replicas.has(socket) && socket.authorized && isReplica(identity, socket.getPeerCertificate()))
      replicas.add(socket);
    if (replicas.has(socket)) next();
    else response.status(403).type('text').send("Only a replica, with Berth's certificate, may call this.\n");
  };
}

const explainBadRequest: ErrorRequestHandler = (error: Error & { status?: number }, _request, response, _next) => {
  const { status = 500, message } = error;
  const cause = status === 413 ? `it is larger than ${MAX_REVIEW_BYTES / 1024 / 1024} MiB` : message;
  response.status(status).type('text').send(`Not a usable AdmissionReview: ${cause}\n`);
};

import express, { type ErrorRequestHandler, type Express } from 'express';
import type { z } from 'zod';
import { formatProblem, problemsOf } from '../api/problems.ts';

/** Takes a call's JSON, and returns the reply's. */
export type Route = (body: unknown) => Promise<unknown>;

class MalformedCall extends Error {
  readonly status = 400;
}

export function route<Schema extends z.ZodType>(schema: Schema, answer: (call: z.output<Schema>) => unknown): Route {
  return async (body) => {
    const parsed = schema.safeParse(body);
    if (parsed.success) return answer(parsed.data);
    throw new MalformedCall(problemsOf(schema, body).slice(0, 3).map(formatProblem).join('; '));
  };
}

/** Serves POSTs of JSON. Whatever goes wrong is answered as `{"Error": …}`, which is the scheduler's own form. */
export function jsonRoutes(routes: Record<string, Route>, maxBytes: number): Express {
  const app = express().disable('x-powered-by').disable('etag');
  const json = express.json({ limit: maxBytes, type: () => true });
  for (const [path, answer] of Object.entries(routes)) {
    app.post(path, json, async (request, response) => {
      const reply = JSON.stringify(await answer(request.body));
      response.setHeader('content-type', 'application/json').end(reply);
    });
  }
  const explain: ErrorRequestHandler = (error: Error & { status?: number }, request, response, _next) => {
    const { status = 500, message } = error;
    const cause = status === 413 ? `it is larger than ${maxBytes / 1024 / 1024} MiB` : message;
    response.status(status).json({ Error: `Cannot answer this call to ${request.path}: ${cause}` });
  };
  return app
    .use((_request, response) => {
      response.status(404).json({ Error: `POST to one of ${Object.keys(routes).join(', ')}.` });
    })
    .use(explain);
}

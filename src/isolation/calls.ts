import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import express from 'express';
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

/**
 * Serves POSTs of JSON. Whatever goes wrong is answered as `{"Error": …}`, which is the scheduler's own form.
 * It takes only the body parser from Express: the scheduler waits for two of these calls for every pod, one pod at a time.
 */
export function jsonRoutes(routes: Record<string, Route>, maxBytes: number): RequestListener {
  const parse = promisify(express.json({ limit: maxBytes, type: () => true }));
  return async (request: IncomingMessage & { body?: unknown }, response) => {
    const [path = ''] = request.url?.split('?') ?? [];
    const answer = request.method === 'POST' && Object.hasOwn(routes, path) ? routes[path] : undefined;
    if (!answer) return send(response, 404, { Error: `POST to one of ${Object.keys(routes).join(', ')}.` });
    try {
      await parse(request, response);
      send(response, 200, await answer(request.body));
    } catch (error) {
      const { status = 500, message } = error as Error & { status?: number };
      const cause = status === 413 ? `it is larger than ${maxBytes / 1024 / 1024} MiB` : message;
      send(response, status, { Error: `Cannot answer this call to ${path}: ${cause}` });
    }
  };
}

function send(response: ServerResponse, status: number, reply: unknown): void {
  response.statusCode = status;
  response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
}

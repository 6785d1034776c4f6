import { createServer } from 'node:http';
import express from 'express';
import { expect, onTestFinished, test } from 'vitest';
import { classesFor } from '../../src/kube/express-classes.ts';
import { listen } from '../../src/kube/listener.ts';

test('Express finds its prototypes in place, and its methods work', async () => {
  const app = express().get('/', (request, response) => response.status(202).json(request.query));
  const prototypes = [];
  const server = createServer(classesFor(app), (request, response) => {
    const note = () => prototypes.push([request, response].map(Object.getPrototypeOf));
    note();
    app(request, response);
    note();
  });
  const { port, close } = await listen(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(close);

  const answer = await fetch(`http://127.0.0.1:${port}/?timeout=3s`);
  expect([answer.status, await answer.json()]).toEqual([202, { timeout: '3s' }]);
  const [before, after] = prototypes;
  expect(before.map((prototype, i) => prototype === after[i])).toEqual([true, true]);
});

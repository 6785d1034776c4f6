import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import express from 'express';

// What any webhook costs: Express, answering every call alike. The patch has the shape of Berth's.

const [certDir, port] = process.argv.slice(2);
const operations = [
  { op: 'add', path: '/spec/clusterRef', value: { namespace: 'default', name: 'floor' } },
  { op: 'add', path: '/metadata/finalizers', value: ['clusters.openmcp.cloud/request'] },
  { op: 'add', path: '/metadata/annotations', value: { 'landscape.openmcp.cloud/answer': 'default/floor' } },
];
const patch = { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(operations)).toString('base64') };
const answering = (extra) => (request, response) =>
  response.json({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: request.body.request.uid, allowed: true, ...extra },
  });

const app = express().disable('x-powered-by').disable('etag').use(express.json());
app.post('/mutate', answering(patch)).post('/validate', answering({}));
const [cert, key] = ['tls.crt', 'tls.key'].map((file) => readFileSync(join(certDir, file)));
createServer({ cert, key, keepAliveTimeout: 120_000 }, app).listen(Number(port), '127.0.0.1', () =>
  console.log('ready'),
);

import { createHash } from 'node:crypto';
import type { V1Deployment } from '@kubernetes/client-node';
import type { Named } from './cluster.ts';
import type { Need } from './requests.ts';

export const GREETING = { group: 'example.openmcp.cloud', version: 'v1alpha1', kind: 'Greeting' };

export interface Greeting extends Named {
  spec: { message: string };
  status?: { phase: string; cluster?: string; namespace?: string };
}

const RESOURCES = { cpu: '100m', memory: '64Mi' };
const SERVER = "require('node:http').createServer((_, response) => response.end(process.env.MESSAGE)).listen(8080)";

/** Its namespace on a workload cluster, which other customers share. */
export function namespaceOf({ metadata }: Greeting): string {
  return `greeting-${createHash('sha256').update(`${metadata.namespace}/${metadata.name}`).digest('hex').slice(0, 16)}`;
}

/** Room for one web server, and rights in its namespace alone. The namespace comes with the access. */
export function needOf(greeting: Greeting): Need {
  const namespace = namespaceOf(greeting);
  return {
    name: `${namespace}--wl`,
    purpose: 'workload',
    requirements: { resources: RESOURCES },
    permissions: [
      { namespace, rules: [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['create', 'patch'] }] },
      { rules: [{ apiGroups: [''], resources: ['namespaces'], resourceNames: [namespace], verbs: ['get', 'delete'] }] },
    ],
  };
}

export function serverOf(greeting: Greeting): V1Deployment & Named {
  const labels = { app: 'greeting' };
  const container = {
    name: 'server',
    image: process.env.SERVER_IMAGE ?? 'node:24-slim',
    command: ['node', '--eval', SERVER],
    // Kubernetes would expand $(NAME) in the customer's text.
    env: [{ name: 'MESSAGE', value: greeting.spec.message.replaceAll('$', () => '$$') }],
    resources: { requests: RESOURCES },
    readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 2 },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'greeting', namespace: namespaceOf(greeting) },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container], terminationGracePeriodSeconds: 1 } },
    },
  };
}

import { parseArgs } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node';
import { Cluster } from './cluster.ts';
import { init } from './init.ts';
import { run } from './run.ts';

// Berth passes these flags to every provider. This one needs only its name.
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'provider-name': { type: 'string' },
    environment: { type: 'string' },
    verbosity: { type: 'string' },
    'leader-elect': { type: 'string' },
    'metrics-bind-address': { type: 'string' },
    'metrics-secure': { type: 'string' },
  },
});
const command = new Map([
  ['init', init],
  ['run', run],
]).get(positionals[0] ?? '');
const name = values['provider-name'];
const namespace = process.env.POD_NAMESPACE;
if (!command || !name || !namespace) {
  console.error('Usage: POD_NAMESPACE=berth-system main.ts init|run --provider-name=NAME');
  process.exit(2);
}

// The first process of a container ignores a signal that it does not handle.
process.on('SIGTERM', () => process.exit(143));

// In a pod, this is its service account.
const config = new KubeConfig();
config.loadFromDefault();
const platform = new Cluster(config);

const object = await platform.get({
  apiVersion: 'openmcp.cloud/v1alpha1',
  kind: 'ServiceProvider',
  metadata: { name },
});
if (!object) throw new Error(`There is no ServiceProvider ${name}. Apply provider.yaml first.`);
await command({ object, namespace, platform });

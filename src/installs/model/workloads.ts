import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { BERTH_PREFIX } from '../../api/keys.ts';
import { headOf, type Metadata } from '../../api/meta.ts';
import { formatProblem, problemsOf } from '../../api/problems.ts';
import { type DeployedProvider, deploymentSpec, POD_VARIABLES } from '../../api/provider-deployment.ts';
import { type Deployment, Deployments, type Job, Jobs, type Service, Services } from '../../api/workloads.ts';
import type { Component, Identity } from './identity.ts';

// Without Berth's added fields, these pod templates are the Go operator's to the letter, the order of lists included.
// Any difference would restart every provider of a landscape that Berth takes over.

export const GENERATION = 'openmcp.cloud/provider-generation';
export const ATTEMPT = `${BERTH_PREFIX}attempt`;

const METRICS_PORT_NAME = 'metrics-http';
const WEBHOOK_VOLUME = 'webhook-tls';
/** `sp-<name>-init` is also a label's value. */
const MAX_NAME_LENGTH = 55;

/** Everything that a provider's objects follow from. */
export interface Installation {
  id: Identity;
  provider: DeployedProvider;
  namespace: string;
  environment: string;
}

/** What no retry will cure. A spec that was stored before Berth came has not passed its admission. */
export function problemWith({ id, provider }: Installation): string | undefined {
  if (id.name.length > MAX_NAME_LENGTH || id.name.includes('.')) {
    return `The name becomes part of a container's name. Create the provider again with a name of at most ${MAX_NAME_LENGTH} characters and no ".".`;
  }
  const [problem] = problemsOf(deploymentSpec, provider.spec);
  return problem && formatProblem({ ...problem, path: ['spec', ...problem.path] });
}

export function initJob(installation: Installation, attempt: number): Job {
  const { id, provider } = installation;
  const annotations = {
    'openmcp.cloud/provider-kind': id.kind.kind,
    'openmcp.cloud/provider-name': id.name,
    [GENERATION]: String(provider.metadata.generation),
    ...(attempt > 1 && { [ATTEMPT]: String(attempt) }),
  };
  const args = argsOf(installation, provider.spec.initCommand, 'init');
  const spec = { ...podSpec(installation, 'init-job', { name: 'init', args }), restartPolicy: 'Never' };
  return {
    ...headOf(Jobs, { ...ownedHead(installation, 'init-job'), annotations }),
    spec: { backoffLimit: 4, template: { metadata: { labels: id.labels('init-job') }, spec } },
  };
}

export function deployment(installation: Installation, hasWebhookSecret: boolean): Deployment {
  const { id, provider } = installation;
  return {
    ...headOf(Deployments, ownedHead(installation, 'controller')),
    spec: {
      replicas: provider.spec.runReplicas ?? 1,
      selector: { matchLabels: id.labels('controller') },
      template: controllerPod(installation, hasWebhookSecret),
    },
  };
}

export function metricsService({ id, provider, namespace }: Installation): Service | undefined {
  const metrics = metricsOf(provider);
  if (!metrics) return undefined;
  const labels = id.labels('controller');
  const port = { name: METRICS_PORT_NAME, port: metrics.port, protocol: 'TCP', targetPort: METRICS_PORT_NAME };
  return {
    ...headOf(Services, { name: id.metricsService, namespace, labels }),
    spec: { type: 'ClusterIP', selector: labels, ports: [port] },
  };
}

function controllerPod(installation: Installation, hasWebhookSecret: boolean): V1PodTemplateSpec {
  const { id, provider, namespace } = installation;
  const { runCommand, runReplicas = 1, topologySpreadConstraints = [] } = provider.spec;
  const metrics = metricsOf(provider);
  const topology = { 'openmcp.cloud/topology': id.key, 'openmcp.cloud/topology-ns': namespace };
  const container = {
    name: id.key,
    args: [
      ...argsOf(installation, runCommand, 'run'),
      ...(runReplicas > 1 ? ['--leader-elect=true'] : []),
      ...(metrics ? [`--metrics-bind-address=:${metrics.port}`, '--metrics-secure=false'] : []),
    ],
    ports: metrics && [{ name: METRICS_PORT_NAME, containerPort: metrics.port, protocol: 'TCP' }],
  };
  return {
    metadata: {
      labels: { ...id.labels('controller'), ...(topologySpreadConstraints.length > 0 && topology) },
      annotations: metrics && {
        'prometheus.io/scrape': 'true',
        'prometheus.io/path': metrics.path,
        'prometheus.io/port': String(metrics.port),
      },
    },
    spec: {
      ...podSpec(hasWebhookSecret ? withWebhookVolume(installation) : installation, 'controller', container),
      topologySpreadConstraints: topologySpreadConstraints.map((constraint) => ({
        ...constraint,
        labelSelector: { matchLabels: topology },
      })),
    },
  };
}

function withWebhookVolume({ provider, ...installation }: Installation): Installation {
  const volume = { name: WEBHOOK_VOLUME, secret: { secretName: installation.id.webhookSecret } };
  const mount = { name: WEBHOOK_VOLUME, mountPath: '/tmp/k8s-webhook-server/serving-certs', readOnly: true };
  const { extraVolumes = [], extraVolumeMounts = [] } = provider.spec;
  const mounted = { extraVolumes: [...extraVolumes, volume], extraVolumeMounts: [...extraVolumeMounts, mount] };
  return { ...installation, provider: { ...provider, spec: { ...provider.spec, ...mounted } } };
}

function podSpec({ id, provider: { spec } }: Installation, component: Component, container: V1Container): V1PodSpec {
  const aboutPod = [...POD_VARIABLES].map(([name, fieldPath]) => ({ name, valueFrom: { fieldRef: { fieldPath } } }));
  return {
    serviceAccountName: id.workload(component),
    imagePullSecrets: spec.imagePullSecrets,
    volumes: spec.extraVolumes,
    containers: [
      {
        ...container,
        image: spec.image,
        imagePullPolicy: 'IfNotPresent',
        env: [...(spec.env ?? []), ...aboutPod],
        volumeMounts: spec.extraVolumeMounts,
        // The API takes a whole number for a quantity, too.
        resources: spec.resources as V1ResourceRequirements | undefined,
      },
    ],
  };
}

function argsOf({ id, provider, environment }: Installation, command: string[] | undefined, verb: string): string[] {
  return [
    ...(command?.length ? command : [verb]),
    `--environment=${environment}`,
    `--verbosity=${provider.spec.verbosity ?? 'INFO'}`,
    `--provider-name=${id.name}`,
  ];
}

function metricsOf({ spec }: DeployedProvider): { path: string; port: number } | undefined {
  const { disabled, path = '/metrics', port = 8080 } = spec.metrics ?? {};
  return disabled ? undefined : { path, port };
}

function ownedHead({ id, provider, namespace }: Installation, component: Component): Metadata {
  const { apiVersion, kind, metadata } = provider;
  const owner = { apiVersion, kind, name: id.name, uid: metadata.uid ?? '' };
  return {
    name: id.workload(component),
    namespace,
    labels: id.labels(component),
    ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
  };
}

// What openmcp-operator v1.3 installs for one provider. Written out by the facts of its source, with none of Berth's code.

const namespace = 'berth-system';
const rbac = 'rbac.authorization.k8s.io';

const labelsOf = (component) => ({
  'app.kubernetes.io/managed-by': 'openmcp-operator',
  'app.kubernetes.io/name': 'ClusterProvider',
  'app.kubernetes.io/instance': 'gardener',
  'app.kubernetes.io/component': component,
});

const flags = ['--environment=live', '--verbosity=debug', '--provider-name=gardener'];
const topology = { 'openmcp.cloud/topology': 'cp-gardener', 'openmcp.cloud/topology-ns': namespace };
const spread = { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'ScheduleAnyway' };
const volume = { name: 'settings', configMap: { name: 'gardener' } };
const mount = { name: 'settings', mountPath: '/settings' };
const imagePullSecrets = [{ name: 'registry' }];

const common = {
  image: 'example.com/gardener:1',
  imagePullPolicy: 'IfNotPresent',
  env: [
    { name: 'REGION', value: 'eu' },
    { name: 'EMPTY' },
    { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
    { name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
    { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
    { name: 'POD_SERVICE_ACCOUNT_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.serviceAccountName' } } },
  ],
};

export const goProvider = {
  apiVersion: 'openmcp.cloud/v1alpha1',
  kind: 'ClusterProvider',
  metadata: { name: 'gardener', finalizers: ['openmcp.cloud/finalizer'] },
  spec: {
    image: common.image,
    imagePullSecrets,
    initCommand: ['setup', 'all'],
    runCommand: [],
    env: [
      { name: 'REGION', value: 'eu' },
      { name: 'EMPTY', value: '' },
    ],
    verbosity: 'debug',
    runReplicas: 2,
    extraVolumes: [volume],
    extraVolumeMounts: [mount],
    topologySpreadConstraints: [{ ...spread, labelSelector: { matchLabels: { replaced: 'always' } } }],
    metrics: { path: '/stats', port: 9090 },
  },
};

export const webhookSecret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'gardener-webhook-tls', namespace },
};

export function leftByGo(uid) {
  const { apiVersion, kind } = goProvider;
  const ownerReferences = [{ apiVersion, kind, name: 'gardener', uid, controller: true, blockOwnerDeletion: true }];
  const init = { name: 'cp-gardener-init', namespace, labels: labelsOf('init-job') };
  const run = { name: 'cp-gardener', namespace, labels: labelsOf('controller') };
  const subjectsOf = ({ name }) => [{ kind: 'ServiceAccount', name, namespace }];
  const verbs = ['create', 'update', 'patch', 'delete'];
  return [
    ...[init, run].flatMap((metadata) => [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      {
        apiVersion: `${rbac}/v1`,
        kind: 'ClusterRoleBinding',
        metadata: { name: `openmcp.cloud:${metadata.name}`, labels: metadata.labels },
        roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'cluster-admin' },
        subjects: subjectsOf(metadata),
      },
    ]),
    {
      apiVersion: `${rbac}/v1`,
      kind: 'Role',
      metadata: init,
      rules: [
        { apiGroups: [''], resources: ['secrets'], verbs },
        { apiGroups: [''], resources: ['configmaps'], verbs },
      ],
    },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'RoleBinding',
      metadata: init,
      roleRef: { apiGroup: rbac, kind: 'Role', name: init.name },
      subjects: subjectsOf(init),
    },
    {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: {
        ...init,
        ownerReferences,
        annotations: {
          'openmcp.cloud/provider-kind': 'ClusterProvider',
          'openmcp.cloud/provider-name': 'gardener',
          'openmcp.cloud/provider-generation': '1',
        },
      },
      spec: {
        backoffLimit: 4,
        template: {
          metadata: { labels: init.labels },
          spec: {
            containers: [{ ...common, name: 'init', args: ['setup', 'all', ...flags], volumeMounts: [mount] }],
            serviceAccountName: init.name,
            imagePullSecrets,
            restartPolicy: 'Never',
            volumes: [volume],
          },
        },
      },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { ...run, ownerReferences },
      spec: {
        replicas: 2,
        selector: { matchLabels: run.labels },
        template: {
          metadata: {
            labels: { ...run.labels, ...topology },
            annotations: {
              'prometheus.io/scrape': 'true',
              'prometheus.io/path': '/stats',
              'prometheus.io/port': '9090',
            },
          },
          spec: {
            containers: [
              {
                ...common,
                name: 'cp-gardener',
                args: [
                  'run',
                  ...flags,
                  '--leader-elect=true',
                  '--metrics-bind-address=:9090',
                  '--metrics-secure=false',
                ],
                volumeMounts: [
                  mount,
                  { name: 'webhook-tls', mountPath: '/tmp/k8s-webhook-server/serving-certs', readOnly: true },
                ],
                ports: [{ name: 'metrics-http', containerPort: 9090, protocol: 'TCP' }],
              },
            ],
            imagePullSecrets,
            serviceAccountName: run.name,
            volumes: [volume, { name: 'webhook-tls', secret: { secretName: 'gardener-webhook-tls' } }],
            topologySpreadConstraints: [{ ...spread, labelSelector: { matchLabels: topology } }],
          },
        },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { ...run, name: 'cp-gardener-metrics' },
      spec: {
        type: 'ClusterIP',
        selector: run.labels,
        ports: [{ name: 'metrics-http', port: 9090, protocol: 'TCP', targetPort: 'metrics-http' }],
      },
    },
  ];
}

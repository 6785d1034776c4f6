# Stands in for the Go operator: a process that takes a while to stop, with that operator's kind of arguments.
apiVersion: v1
kind: ConfigMap
metadata: { name: operator-config, namespace: openmcp-system }
data:
  config: |
    scheduler:
      purposeMappings:
        analytics:
          template:
            spec: { profile: cloud, tenancy: Shared }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: openmcp-operator, namespace: openmcp-system }
spec:
  # Until the test has set the image.
  replicas: 0
  selector:
    matchLabels: { app: openmcp-operator }
  template:
    metadata:
      labels: { app: openmcp-operator }
    spec:
      terminationGracePeriodSeconds: 5
      containers:
        - name: operator
          image: example.invalid/node
          imagePullPolicy: IfNotPresent
          command: [node, -e, "setInterval(() => {}, 1000)"]
          args: [run, --environment, live, --config=/etc/operator/config, --leader-elect=true]
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
          volumeMounts:
            - { name: config, mountPath: /etc/operator, readOnly: true }
      volumes:
        - { name: config, configMap: { name: operator-config } }

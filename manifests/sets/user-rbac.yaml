apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: user-rbac
  annotations:
    kubernetes.io/description: Gives the groups berth:owners, berth:editors and berth:viewers their rights.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    # Kubernetes' own roles, which grow as addons aggregate rules into them.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:owners" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: cluster-admin
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:owners" }
    # "edit" in kube-system would lead to cluster-admin. So editors view everything, and sync binds the subjects of
    # this binding to the annotated role in each ordinary namespace.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: berth:editors
        annotations: { landscape.openmcp.cloud/namespace-role: edit }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: view
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:editors" }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:viewers" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: view
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:viewers" }

    # "edit" and "view" stop at what lives in namespaces.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: "berth:cluster-reader" }
      rules:
        - { apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [get, list, watch] }
        - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch] }
        - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [get, list, watch] }
        - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch] }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:cluster-reader" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: berth:cluster-reader
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:editors" }
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:viewers" }

    # A pod that controls its node has the tokens of the system's pods there.
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: { name: berth-editors-pods }
      spec:
        failurePolicy: Fail
        paramKind: { apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding }
        matchConstraints:
          namespaceSelector:
            matchExpressions:
              - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system] }
              - { key: pod-security.kubernetes.io/enforce, operator: NotIn, values: [privileged] }
          resourceRules:
            - apiGroups: ["", apps, batch]
              apiVersions: [v1]
              resources:
                [
                  pods,
                  pods/ephemeralcontainers,
                  replicationcontrollers,
                  replicasets,
                  deployments,
                  daemonsets,
                  statefulsets,
                  jobs,
                  cronjobs,
                ]
              operations: [CREATE, UPDATE]
        matchConditions:
          # An editor can act as the service accounts of its namespaces.
          - name: by-an-editor-or-a-service-account
            expression: >-
              request.userInfo.username.startsWith('system:serviceaccount:') || params.subjects.exists(subject,
              subject.kind == 'Group' ? subject.name in request.userInfo.groups : subject.name == request.userInfo.username)
          - name: changes-the-spec
            expression: oldObject == null || object.spec != oldObject.spec
        variables:
          - name: template
            expression: >-
              request.resource.resource == 'pods' ? object :
              request.resource.resource == 'cronjobs' ? object.spec.jobTemplate.spec.template : object.spec.template
          - name: pod
            expression: variables.template.spec
          - name: containers
            expression: >-
              variables.pod.containers + variables.pod.?initContainers.orValue([]) +
              variables.pod.?ephemeralContainers.orValue([])
          - name: contexts
            expression: ([variables.pod] + variables.containers).filter(part, has(part.securityContext)).map(part, part.securityContext)
          # Those that container runtimes grant by default, without NET_RAW.
          - name: usualCapabilities
            expression: "'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT'.split(' ')"
          - name: uses
            expression: >-
              {
                "the node's namespaces": variables.pod.?hostNetwork.orValue(false) ||
                  variables.pod.?hostPID.orValue(false) || variables.pod.?hostIPC.orValue(false),
                'a hostPath volume': variables.pod.?volumes.orValue([]).exists(volume, has(volume.hostPath)),
                'a hostPort': variables.containers.exists(container,
                  container.?ports.orValue([]).exists(port, port.?hostPort.orValue(0) != 0)),
                'a privileged container': variables.contexts.exists(context,
                  context.?privileged.orValue(false) || context.?windowsOptions.?hostProcess.orValue(false)),
                'further capabilities': variables.contexts.exists(context,
                  context.?capabilities.?add.orValue([]).exists(added, !(added in variables.usualCapabilities))),
                'a container without confinement': variables.contexts.exists(context,
                  context.?seccompProfile.?type.orValue('') == 'Unconfined' ||
                  context.?appArmorProfile.?type.orValue('') == 'Unconfined' ||
                  context.?procMount.orValue('Default') != 'Default' ||
                  !context.?seLinuxOptions.?type.orValue('').matches('^(container_((init|kvm|engine)_)?t)?$')) ||
                  variables.template.?metadata.?annotations.orValue({}).exists(key,
                  key.startsWith('container.apparmor.') && variables.template.metadata.annotations[key] == 'unconfined')
              }
          - name: used
            expression: variables.uses.filter(what, variables.uses[what])
        validations:
          # Kubernetes' own controllers pass, and so does whoever could make the same object in any namespace.
          - expression: >-
              size(variables.used) == 0 ||
              'system:serviceaccounts:kube-system' in request.userInfo.groups ||
              authorizer.group(request.resource.group).resource(request.resource.resource).check('create').allowed()
            reason: Forbidden
            messageExpression: >-
              'pod-confined: a pod with ' + variables.used[0] + ' can take over its node, and editors work in namespace ' +
              request.namespace + '. Take that out, or have an owner of the cluster run it in a namespace with the label
              pod-security.kubernetes.io/enforce=privileged.'
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: { name: berth-editors-pods }
      spec:
        policyName: berth-editors-pods
        # Looked up in the object's own namespace, so the policy holds exactly where editors are bound.
        paramRef: { name: "berth:editors", parameterNotFoundAction: Allow }
        validationActions: [Deny]

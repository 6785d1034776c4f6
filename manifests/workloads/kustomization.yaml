# Everything here may be deleted. The namespace, the CRDs and the presets hold the landscape, so only "berth init"
# applies them, and no "kubectl delete -k" or prune can take them away.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [init.yaml, server.yaml, network.yaml, registrations.yaml]
configurations: [image-fields.yaml]

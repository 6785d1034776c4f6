# Required. No image is published: build the Dockerfile, and name yours with its tag or digest.
image: ""
imagePullSecrets: []
# The kube-scheduler of clusters with node isolation. Empty keeps the one in manifests/workloads/server.yaml.
schedulerImage: ""

# production, single or none. Empty is production in a new landscape without a config, and no change in an old one.
preset: ""
# The class of the clusters that Berth creates. The production preset needs it.
class: ""
# A ConfigMap in the release's namespace that holds the Go operator's config.
configMap: ""
# The Deployment of a Go operator in the release's namespace. It is stopped, and its config and environment are kept.
replace: ""

# mounted (from cert-manager) or own.
certificates: mounted

replicas: 2
# Merged over those in manifests/workloads/server.yaml.
resources: {}
# More flags for "berth init" and "berth run".
initArgs: []
runArgs: []

nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
# NetworkPolicy peers that may call the webhooks, such as [{ipBlock: {cidr: 10.0.0.0/28}}]. Empty is anybody.
apiServerPeers: []

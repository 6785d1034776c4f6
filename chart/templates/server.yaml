{{- range include "berth.shipped" (list $ "workloads/server.yaml") | fromJsonArray }}
  {{- if eq .kind "Deployment" }}
    {{- $pod := .spec.template.spec }}
    {{- $container := first $pod.containers }}
    {{- if eq $.Values.certificates "own" }}
      {{- $_ := unset $pod "volumes" }}
      {{- $_ := unset $container "volumeMounts" }}
    {{- end }}
    {{- include "berth.configure" (list $ $pod) }}
    {{- $_ := set $container "args" (concat $container.args $.Values.runArgs) }}
    {{- $_ := mergeOverwrite $container.resources $.Values.resources }}
    {{- $_ := set .spec "replicas" $.Values.replicas }}
    {{- if $.Values.podAnnotations }}{{ $_ := set .spec.template.metadata "annotations" $.Values.podAnnotations }}{{ end }}
  {{- end }}
---
{{ toYaml . }}
{{- end }}

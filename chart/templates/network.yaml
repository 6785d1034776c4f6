{{- range include "berth.shipped" (list $ "workloads/network.yaml") | fromJsonArray }}
  {{- if and (eq .kind "NetworkPolicy") $.Values.apiServerPeers }}
    {{- $_ := set (first .spec.ingress) "from" $.Values.apiServerPeers }}
  {{- end }}
---
{{ toYaml . }}
{{- end }}

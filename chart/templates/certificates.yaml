{{- if eq .Values.certificates "mounted" }}
  {{- /* Helm checks that the cluster knows these kinds before it runs init, so a missing cert-manager changes nothing. */}}
  {{- range $file := list "certs/authority.yaml" "certs/serving.yaml" }}
    {{- range include "berth.shipped" (list $ $file) | fromJsonArray }}
---
{{ toYaml . }}
    {{- end }}
  {{- end }}
{{- end }}

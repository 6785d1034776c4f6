{{- /*
The registrations are init's and not the release's. Helm deletes what has a hook's name before and after it creates the
hook, so these remove them ahead of the replicas, and need no pod to do it.
*/ -}}
{{- range include "berth.shipped" (list $ "workloads/registrations.yaml") | fromJsonArray }}
  {{- $_ := set .metadata "annotations" (dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") }}
---
{{ toYaml . }}
{{- end }}

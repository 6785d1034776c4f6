{{- /* Hooks, so that new replicas start after init has succeeded, and its rights exist only while it runs. */ -}}
{{- range include "berth.shipped" (list $ "workloads/init.yaml") | fromJsonArray }}
  {{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade,pre-rollback" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
  {{- if eq .kind "Job" }}
    {{- $_ := set $hook "helm.sh/hook-weight" "1" }}
    {{- $_ := set $hook "helm.sh/hook-output-log-policy" "hook-failed" }}
    {{- include "berth.configure" (list $ .spec.template.spec) }}
    {{- $container := first .spec.template.spec.containers }}
    {{- $args := $container.args }}
    {{- range $flag, $value := pick $.Values "preset" "class" "replace" }}
      {{- if $value }}{{ $args = append $args (print "--" $flag "=" $value) }}{{ end }}
    {{- end }}
    {{- $_ := set $container "args" (concat $args $.Values.initArgs) }}
  {{- end }}
  {{- $_ := set .metadata "annotations" $hook }}
---
{{ toYaml . }}
{{- end }}

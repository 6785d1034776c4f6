{{/* (list $ POD_SPEC): copies the Go operator's config flags, with the variables and volumes that they need. */}}
{{- define "berth.inherit" -}}
{{- $root := first . -}}
{{- $pod := last . -}}
{{- $container := first $pod.containers -}}
{{- $name := print $root.Release.Namespace "/" $root.Values.replace -}}
{{- $deployment := lookup "apps/v1" "Deployment" $root.Release.Namespace $root.Values.replace -}}
{{- if not $deployment -}}
  {{- fail (print "Cannot read Deployment " $name ". Install into the Go operator's namespace. If it is gone, clear replace, and set configMap and --environment in runArgs.") -}}
{{- end -}}
{{- $oldPod := $deployment.spec.template.spec -}}
{{- $old := dict -}}
{{- range $oldPod.containers -}}
  {{- if has "run" (concat (.command | default list) (.args | default list)) }}{{ $old = . }}{{ end -}}
{{- end -}}
{{- if not $old }}{{ fail (print "Deployment " $name " has no container with the argument run. Name the Go operator's in replace.") }}{{ end -}}

{{- $kept := list "--config" "--configmap-name" -}}
{{- if eq (first $container.args) "run" }}{{ $kept = concat $kept (list "--environment" "--controllers") }}{{ end -}}
{{- $paths := list -}}
{{- $previous := "" -}}
{{- range concat ($old.command | default list) ($old.args | default list) -}}
  {{- /* A flag's value follows "=", or is the next word. */ -}}
  {{- $word := ternary (print $previous "=" .) . (has $previous $kept) -}}
  {{- $parts := splitn "=" 2 $word -}}
  {{- if and (has $parts._0 $kept) $parts._1 -}}
    {{- $_ := set $container "args" (append $container.args $word) -}}
    {{- if eq $parts._0 "--config" }}{{ $paths = concat $paths (splitList "," $parts._1) }}{{ end -}}
  {{- end -}}
  {{- $previous = . -}}
{{- end -}}

{{- range $old.env -}}
  {{- if not (has .name (list "POD_NAMESPACE" "POD_IP")) }}{{ $_ := set $container "env" (append $container.env .) }}{{ end -}}
{{- end -}}
{{- with $old.envFrom }}{{ $_ := set $container "envFrom" . }}{{ end -}}

{{- $mounts := list -}}
{{- $mounted := list -}}
{{- range $mount := $old.volumeMounts -}}
  {{- $at := print (clean $mount.mountPath) "/" -}}
  {{- range $paths -}}
    {{- $path := print (clean .) "/" -}}
    {{- if or (hasPrefix $at $path) (hasPrefix $path $at) (contains "$(" $path) -}}
      {{- $mounts = append $mounts $mount -}}
      {{- $mounted = append $mounted $mount.name -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $container "volumeMounts" (concat ($container.volumeMounts | default list) (uniq $mounts)) -}}
{{- range $oldPod.volumes -}}
  {{- if has .name $mounted }}{{ $_ := set $pod "volumes" (append ($pod.volumes | default list) .) }}{{ end -}}
{{- end -}}
{{- end -}}

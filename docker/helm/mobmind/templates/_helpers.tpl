{{/* Short enough for a suffix to fit in a name's 63 characters. */}}
{{- define "mobmind.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-mobmind") (contains "mobmind" .Release.Name) -}}
{{- $name | trunc 56 | trimSuffix "-" -}}
{{- end -}}

{{/* Kubernetes adds 11 characters to this name in a label of 63. */}}
{{- define "mobmind.setName" -}}
{{- include "mobmind.name" . | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "mobmind.selector" -}}
app.kubernetes.io/name: mobmind
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "mobmind.labels" -}}
{{ include "mobmind.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{- define "mobmind.scheme" -}}
{{- if .Values.tls.existingSecret }}https{{ else }}http{{ end -}}
{{- end -}}

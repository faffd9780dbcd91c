{{- with .Values.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "mobmind.name" $ }}
  labels: {{- include "mobmind.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}

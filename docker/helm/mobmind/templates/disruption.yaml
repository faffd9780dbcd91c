{{- if .Values.cluster.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "mobmind.name" . }}
  labels: {{- include "mobmind.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "mobmind.selector" . | nindent 6 }}
{{- end }}

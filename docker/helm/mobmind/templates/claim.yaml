{{- if and .Values.data.enabled (not .Values.data.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "mobmind.name" . }}
  labels: {{- include "mobmind.labels" . | nindent 4 }}
  annotations:
    # Uninstalling must not erase the worlds.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.data.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.data.size | quote }}
{{- end }}

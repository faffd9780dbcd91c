{{- if eq (empty .Values.secret.value) (empty .Values.secret.existingSecret) }}
{{- fail "set exactly one of secret.existingSecret and secret.value" }}
{{- end }}
{{- with .Values.secret.value }}
{{- if lt (len .) 32 }}
{{- fail "secret.value needs at least 32 bytes: try `openssl rand -hex 32`" }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "mobmind.name" $ }}
  labels: {{- include "mobmind.labels" $ | nindent 4 }}
data:
  {{ $.Values.secret.key | quote }}: {{ b64enc . | quote }}
{{- end }}

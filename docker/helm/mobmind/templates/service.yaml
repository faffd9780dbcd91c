apiVersion: v1
kind: Service
metadata:
  name: {{ include "mobmind.name" . }}
  labels: {{- include "mobmind.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "mobmind.selector" . | nindent 4 }}
  ports:
    - name: game
      port: {{ .Values.service.port }}
      targetPort: game
---
# Apart from the one above, so that a load balancer for players does not publish /metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "mobmind.name" . }}-http
  labels: {{- include "mobmind.labels" . | nindent 4 }}
spec:
  selector: {{- include "mobmind.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.httpPort }}
      targetPort: http
---
# This gives each pod a name that a certificate can hold. A draining pod keeps it.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "mobmind.name" . }}-nodes
  labels: {{- include "mobmind.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "mobmind.selector" . | nindent 4 }}
  ports:
    - name: game
      port: {{ .Values.service.port }}
      targetPort: game

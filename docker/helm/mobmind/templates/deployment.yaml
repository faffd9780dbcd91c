{{- if eq (int .Values.service.port) (int .Values.httpPort) }}
{{- fail "service.port and httpPort must differ" }}
{{- end }}
{{- $scheme := include "mobmind.scheme" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "mobmind.name" . }}
  labels: {{- include "mobmind.labels" . | nindent 4 }}
spec:
  # A second pod, even during an update, would be a second authority over the same worlds.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "mobmind.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "mobmind.labels" . | nindent 8 }}
      {{- /* The checksum restarts the pod when the secret or a file changes. */}}
      {{- $annotations := dict
            "checksum/inputs" (list .Values.secret .Values.files | toJson | sha256sum)
            "prometheus.io/scrape" "true"
            "prometheus.io/scheme" $scheme
            "prometheus.io/port" (toString .Values.httpPort) }}
      annotations: {{- mergeOverwrite $annotations .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      # A Service called mobmind would set MOBMIND_PORT to a URL, which the server reads as --port.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mobmind
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            {{- range concat .Values.worlds .Values.extraArgs }}
            - {{ ternary (toJson .) (toString .) (kindIs "float64" .) | quote }}
            {{- end }}
          env:
            - name: MOBMIND_PORT
              value: {{ .Values.service.port | quote }}
            - name: MOBMIND_HTTP_PORT
              value: {{ .Values.httpPort | quote }}
            - name: MOBMIND_THREADS
              value: {{ .Values.threads | quote }}
            - name: MOBMIND_SECRET_FILE
              value: /etc/mobmind/secret/secret
            {{- if .Values.tls.existingSecret }}
            - name: MOBMIND_TLS_CERT
              value: /etc/mobmind/tls/tls.crt
            - name: MOBMIND_TLS_KEY
              value: /etc/mobmind/tls/tls.key
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: game
              containerPort: {{ .Values.service.port }}
            - name: http
              containerPort: {{ .Values.httpPort }}
          startupProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            failureThreshold: {{ div .Values.startupSeconds 2 }}
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ upper $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ upper $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: navmeshes, mountPath: /var/cache/mobmind }
            - { name: secret, mountPath: /etc/mobmind/secret, readOnly: true }
            {{- if .Values.tls.existingSecret }}
            - { name: tls, mountPath: /etc/mobmind/tls, readOnly: true }
            {{- end }}
            {{- if .Values.files }}
            - { name: files, mountPath: /worlds, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: navmeshes
          emptyDir: {}
        - name: secret
          secret:
            secretName: {{ .Values.secret.existingSecret | default (include "mobmind.name" .) | quote }}
            items:
              - { key: {{ .Values.secret.key | quote }}, path: secret }
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- if .Values.files }}
        - name: files
          configMap:
            name: {{ include "mobmind.name" . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}

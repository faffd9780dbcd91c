{{- if eq (int .Values.service.port) (int .Values.httpPort) }}
{{- fail "service.port and httpPort must differ" }}
{{- end }}
{{- $cluster := .Values.cluster }}
{{- if and $cluster.enabled .Values.data.enabled }}
{{- fail "set only one of cluster.enabled and data.enabled: a cluster keeps its worlds in the broker" }}
{{- end }}
{{- if and $cluster.enabled (not $cluster.nats.urls) }}
{{- fail "cluster.enabled needs cluster.nats.urls" }}
{{- end }}
{{- $natsFiles := dict }}
{{- range $kind := list "creds" "ca" "tls" }}
{{- with and $cluster.enabled (get $cluster.nats (print $kind "Secret")) }}
{{- $_ := set $natsFiles (print "nats-" $kind) . }}
{{- end }}
{{- end }}
{{- $scheme := include "mobmind.scheme" . -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "mobmind.setName" . }}
  labels: {{- include "mobmind.labels" . | nindent 4 }}
spec:
  # A StatefulSet replaces a pod only when it is known to be gone, so a lone server has no rival.
  replicas: {{ ternary $cluster.replicas 1 $cluster.enabled }}
  serviceName: {{ include "mobmind.name" . }}-nodes
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "mobmind.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "mobmind.labels" . | nindent 8 }}
      {{- /* The checksum restarts the pod when a file changes. Secrets are read while it runs. */}}
      {{- $annotations := dict
            "checksum/inputs" (.Values.files | toJson | sha256sum)
            "prometheus.io/scrape" "true"
            "prometheus.io/scheme" $scheme
            "prometheus.io/port" (toString .Values.httpPort) }}
      annotations: {{- mergeOverwrite $annotations .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      # A Service called mobmind would set MOBMIND_PORT to a URL, which the server reads as --port.
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- if $cluster.enabled }}
      terminationGracePeriodSeconds: {{ add $cluster.drainSeconds 10 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "mobmind.selector" . | nindent 14 }}
      {{- end }}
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
            - name: MOBMIND_SECOND_SECRET_FILE
              value: /etc/mobmind/secret/second
            - name: MOBMIND_END_ON_EXPIRY
              value: {{ .Values.endOnExpiry | quote }}
            {{- if .Values.tls.existingSecret }}
            - name: MOBMIND_TLS_CERT
              value: /etc/mobmind/tls/tls.crt
            - name: MOBMIND_TLS_KEY
              value: /etc/mobmind/tls/tls.key
            {{- end }}
            - name: MOBMIND_LOG_FORMAT
              value: {{ .Values.logFormat }}
            {{- if .Values.data.enabled }}
            # Not the volume's top, which may hold lost+found.
            - name: MOBMIND_DATA
              value: /var/lib/mobmind/worlds
            {{- end }}
            {{- if $cluster.enabled }}
            {{- include "mobmind.clusterEnv" . | nindent 12 }}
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
            {{- if .Values.data.enabled }}
            - { name: data, mountPath: /var/lib/mobmind }
            {{- end }}
            {{- range $name, $secret := $natsFiles }}
            - { name: {{ $name }}, mountPath: /etc/mobmind/{{ $name }}, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: navmeshes
          emptyDir: {}
        - name: secret
          {{- $signing := .Values.secret.existingSecret | default (include "mobmind.name" .) }}
          projected:
            sources:
              - secret:
                  name: {{ quote $signing }}
                  items: [{ key: {{ quote .Values.secret.key }}, path: secret }]
              - secret:
                  name: {{ quote $signing }}
                  items: [{ key: {{ quote .Values.secret.secondKey }}, path: second }]
                  optional: true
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
        {{- if .Values.data.enabled }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.data.existingClaim | default (include "mobmind.name" .) | quote }}
        {{- end }}
        {{- range $name, $secret := $natsFiles }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote $secret }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}

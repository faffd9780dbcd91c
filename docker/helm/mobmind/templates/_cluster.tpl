{{/* The environment of a cluster's node. */}}
{{- define "mobmind.clusterEnv" -}}
{{- $cluster := .Values.cluster -}}
- name: MOBMIND_NODE
  valueFrom: { fieldRef: { fieldPath: metadata.name } }
- name: POD_IP
  valueFrom: { fieldRef: { fieldPath: status.podIP } }
- name: MOBMIND_ADVERTISE
  value: {{ $cluster.advertise | default (printf "$(MOBMIND_NODE).%s-nodes.%s.svc" (include "mobmind.name" .) .Release.Namespace) | quote }}
- name: MOBMIND_CLUSTER
  value: {{ $cluster.name | default (include "mobmind.name" . | replace "." "-") | quote }}
- name: MOBMIND_LEASE
  value: {{ $cluster.leaseSeconds | quote }}
- name: MOBMIND_DRAIN_TIMEOUT
  value: {{ $cluster.drainSeconds | quote }}
- name: MOBMIND_PAUSE_WITHOUT_LEASE
  value: {{ $cluster.pauseWithoutLease | quote }}
- name: MOBMIND_NATS
  value: {{ join "," $cluster.nats.urls | quote }}
{{- with $secret := $cluster.nats.loginSecret }}
{{- range list "user" "password" "token" }}
- name: MOBMIND_NATS_{{ upper . }}
  valueFrom: { secretKeyRef: { name: {{ quote $secret }}, key: {{ . }}, optional: true } }
{{- end }}
{{- end }}
{{- if $cluster.nats.credsSecret }}
- name: MOBMIND_NATS_CREDS
  value: /etc/mobmind/nats-creds/nats.creds
{{- end }}
{{- if $cluster.nats.caSecret }}
- name: MOBMIND_NATS_CA
  value: /etc/mobmind/nats-ca/ca.crt
{{- end }}
{{- if $cluster.nats.tlsSecret }}
- name: MOBMIND_NATS_CERT
  value: /etc/mobmind/nats-tls/tls.crt
- name: MOBMIND_NATS_KEY
  value: /etc/mobmind/nats-tls/tls.key
{{- end }}
{{- end -}}

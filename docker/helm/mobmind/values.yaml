image:
  # No image is published: build docker/Dockerfile and push it where your cluster can pull it.
  repository: mobmind
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The world files to run, as paths in the container.
worlds:
  - /usr/share/mobmind/worlds/demo.toml
# Text files to put in /worlds, as name: content. Together they must stay under 1 MiB.
files: {}

# More flags for `mobmind serve`, and more environment variables in Kubernetes' form.
extraArgs: []
extraEnv: []

# The key that signs tokens. Give exactly one of existingSecret and value.
secret:
  existingSecret: ""
  # Its key in existingSecret.
  key: secret
  # 32 bytes or more.
  value: ""

tls:
  # A Secret of type kubernetes.io/tls. With it, both ports speak only TLS.
  existingSecret: ""

# The Service for hosts and observers.
service:
  type: ClusterIP
  port: 7777
  annotations: {}
# For probes, metrics and the inspector. Its Service is never exposed outside the cluster.
httpPort: 7780

# How long loading and baking may take before the pod is restarted.
startupSeconds: 600

# 0 is one for each core of the machine, whatever the pod's CPU limit.
threads: 2
resources:
  requests:
    cpu: "2"
    memory: 512Mi

extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

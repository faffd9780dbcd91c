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

# One node that keeps its worlds on a volume, and resumes them after a restart.
data:
  enabled: false
  # Default: a claim of the chart's own, which outlasts the release.
  existingClaim: ""
  storageClass: ""
  size: 10Gi

# Or several nodes that keep their worlds in NATS JetStream. The chart installs no broker.
cluster:
  enabled: false
  replicas: 3
  # Default: the release's name. Clusters that share a broker need different names.
  name: ""
  # Where a redirect sends clients. It can use $(POD_IP), and $(MOBMIND_NODE) for the pod's name.
  # Default: POD.RELEASE-nodes.NAMESPACE.svc, which a wildcard certificate can name.
  advertise: ""
  leaseSeconds: 5
  drainSeconds: 20
  pauseWithoutLease: false
  nats:
    urls: []
    # Names of Secrets, each optional. Their keys: user and password, or token.
    loginSecret: ""
    # nats.creds
    credsSecret: ""
    # ca.crt
    caSecret: ""
    # tls.crt and tls.key, as the client's certificate
    tlsSecret: ""

# Or text.
logFormat: json

# More flags for `mobmind serve`, and more environment variables in Kubernetes' form.
extraArgs: []
extraEnv: []

# The key that signs tokens. Give exactly one of existingSecret and value.
secret:
  existingSecret: ""
  # Its key in existingSecret.
  key: secret
  # If existingSecret also has this key, tokens signed with it are accepted too.
  secondKey: second
  # 32 bytes or more.
  value: ""

# Close a connection whose token expires without being renewed.
endOnExpiry: true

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

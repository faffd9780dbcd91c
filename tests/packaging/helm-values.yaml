# Turns on every optional part of the chart but `data`, which excludes `cluster`.
imagePullSecrets: [{ name: registry }]
worlds: [/worlds/yard.toml]
files:
  yard.toml: |
    [level]
    rows = """
    ....
    ....
    """
extraArgs: [--max-queue-bytes, 33554432]
extraEnv: [{ name: MOBMIND_LOG_LEVEL, value: debug }]
secret: { existingSecret: signing, key: hs256 }
tls: { existingSecret: certificate }
service: { type: LoadBalancer, port: 9000, annotations: { team: ai } }
extraVolumes: [{ name: levels, persistentVolumeClaim: { claimName: levels } }]
extraVolumeMounts: [{ name: levels, mountPath: /levels, readOnly: true }]
podAnnotations: { team: ai }
nodeSelector: { pool: games }
tolerations: [{ key: games, operator: Exists }]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{ key: pool, operator: Exists }]
cluster:
  enabled: true
  replicas: 5
  pauseWithoutLease: true
  nats:
    urls: ["tls://nats-0.nats:4222", "tls://nats-1.nats:4222"]
    loginSecret: login
    credsSecret: creds
    caSecret: authority
    tlsSecret: identity

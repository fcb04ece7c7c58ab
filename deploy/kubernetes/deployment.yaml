apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandbox
spec:
  # No replicas field: the autoscaler owns it.
  selector:
    matchLabels: {app.kubernetes.io/name: sandbox}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sandbox}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35 # more than the drain's delay and timeout together
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        # For the narrower ../seccomp.json, copy it to each node and use type Localhost.
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sandbox}
      containers:
        - name: sandbox
          image: sandbox
          args:
            - serve
            - --http=0.0.0.0:8080
            - --token-file=/run/secrets/sandbox/tokens
            - --max-concurrent=4
            - --max-memory=512MiB # half of the limit: on cgroup v2, one OOM kill takes the whole container
            - --drain-delay=10s # for the Service to stop sending requests here
            - --drain-timeout=20s
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
          livenessProbe: # not /healthz, which fails during a drain
            tcpSocket: {port: http}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /run/secrets/sandbox, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: sandbox-tokens, defaultMode: 288} # 0440

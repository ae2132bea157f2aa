apiVersion: apps/v1
kind: Deployment
metadata:
  name: provider-journal-worker
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: provider-journal-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: provider-journal-worker
    spec:
      terminationGracePeriodSeconds: 15  # A worker drains within 10.
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would set PROVIDER_JOURNAL_* variables of their own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: worker
          image: provider-journal
          args: [worker]
          envFrom:
            - secretRef: {name: provider-journal-worker}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: metrics, containerPort: 8001}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
---
# With no worker, every attempt is refused.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: provider-journal-worker
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: provider-journal-worker
---
# A DNS name for every worker's address, by which Prometheus finds them: see ../prometheus.yaml.
apiVersion: v1
kind: Service
metadata:
  name: provider-journal-worker
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # An unready worker's metrics say why it is unready.
  selector:
    app.kubernetes.io/name: provider-journal-worker
  ports:
    - {name: metrics, port: 8001}

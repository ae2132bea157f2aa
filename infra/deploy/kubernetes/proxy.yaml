# A proxy that callers share. Its secret holds PROVIDER_JOURNAL_URL and the settings for tokens.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: provider-journal-proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: provider-journal-proxy
  template:
    metadata:
      labels:
        app.kubernetes.io/name: provider-journal-proxy
    spec:
      terminationGracePeriodSeconds: 630  # It drains within 600.
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would set PROVIDER_JOURNAL_* variables of their own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: proxy
          image: provider-journal
          args: [proxy]
          env:
            - {name: PROVIDER_JOURNAL_PROXY_HOST, value: 0.0.0.0}
            - name: PROVIDER_JOURNAL_PROXY_UPSTREAM
              value: openai=https://api.openai.com/v1 anthropic=https://api.anthropic.com
          envFrom:
            - secretRef: {name: provider-journal-proxy}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: http, containerPort: 8080}
          lifecycle:
            preStop:  # New connections keep coming for a moment after a pod is told to end.
              sleep: {seconds: 5}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: provider-journal-proxy
spec:
  sessionAffinity: ClientIP  # A whole attempt lives in the replica that opened it.
  selector:
    app.kubernetes.io/name: provider-journal-proxy
  ports:
    - {name: http, port: 80, targetPort: http}
---
# A DNS name for every replica's address, by which Prometheus finds them: see ../prometheus.yaml.
apiVersion: v1
kind: Service
metadata:
  name: provider-journal-proxy-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: provider-journal-proxy
  ports:
    - {name: http, port: 8080}

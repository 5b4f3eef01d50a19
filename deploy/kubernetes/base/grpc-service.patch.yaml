# What the four services have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {das/kind: grpc}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      # Longer than the pause below and the 25 seconds of draining.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: main
          env:
            - {name: DAS_LISTEN, value: "0.0.0.0:7700"}
            - {name: DAS_STATUS_LISTEN, value: "0.0.0.0:9100"}
            - {name: DAS_TLS_CA, value: "/tls/ca.crt"}
            - {name: DAS_TLS_CERT, value: "/tls/tls.crt"}
            - {name: DAS_TLS_KEY, value: "/tls/tls.key"}
            - name: DAS_SERVICE_TOKEN
              valueFrom:
                secretKeyRef: {name: das-secrets, key: SERVICE_TOKEN}
          ports:
            - {name: grpc, containerPort: 7700}
            - {name: status, containerPort: 9100}
          startupProbe:
            httpGet: {path: /live, port: status}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /live, port: status}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: status}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Callers need a moment to see that the name no longer means this pod.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tls
          secret: {secretName: das-tls, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}

apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-qdrant
spec:
  serviceName: das-qdrant
  selector:
    matchLabels: {app: das-qdrant}
  template:
    metadata:
      labels: {app: das-qdrant}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: main
          image: qdrant/qdrant:v1.20.2-unprivileged
          env:
            - {name: QDRANT__SERVICE__ENABLE_TLS, value: "true"}
            - {name: QDRANT__TLS__CERT, value: "/tls/tls.crt"}
            - {name: QDRANT__TLS__KEY, value: "/tls/tls.key"}
            - {name: QDRANT__TELEMETRY_DISABLED, value: "true"}
            - {name: QDRANT__STORAGE__SNAPSHOTS_PATH, value: "/qdrant/storage/snapshots"}
            - {name: QDRANT_INIT_FILE_PATH, value: "/tmp/initialized"}
            - name: QDRANT__SERVICE__API_KEY
              valueFrom:
                secretKeyRef: {name: das-secrets, key: QDRANT_API_KEY}
          ports:
            - {name: https, containerPort: 6333}
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: storage, mountPath: /qdrant/storage}
      volumes:
        - name: tls
          secret: {secretName: das-tls, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: storage}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-qdrant
spec:
  clusterIP: None
  selector: {app: das-qdrant}
  ports:
    - {name: https, port: 6333}

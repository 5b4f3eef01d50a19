apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-postgres
spec:
  serviceName: das-postgres
  selector:
    matchLabels: {app: das-postgres}
  template:
    metadata:
      labels: {app: das-postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: main
          image: postgres:17
          args: [-c, ssl=on, -c, ssl_cert_file=/tls/tls.crt, -c, ssl_key_file=/tls/tls.key]
          env:
            - {name: POSTGRES_USER, value: "das"}
            - {name: PGDATA, value: "/var/lib/postgresql/data/das"}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: das-secrets, key: POSTGRES_PASSWORD}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, das]
          resources:
            requests: {cpu: "250m", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: sockets, mountPath: /var/run/postgresql}
      volumes:
        - name: tls
          secret: {secretName: das-tls, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}
        - {name: sockets, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-postgres
spec:
  clusterIP: None
  selector: {app: das-postgres}
  ports:
    - {name: postgres, port: 5432}

# One replica: its totals are in SQLite.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-study
spec:
  serviceName: das-study
  replicas: 1
  selector:
    matchLabels: {app: das-study}
  template:
    metadata:
      labels: {app: das-study}
    spec:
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
          image: das-study
          args: [serve, study]
          env:
            - {name: DAS_LISTEN, value: "0.0.0.0:7710"}
            - {name: DAS_SERVER, value: "das-orchestrator:7700"}
            - {name: DAS_HOME, value: "/data"}
            - {name: DAS_STUDY_CORPUS, value: "study"}
            - {name: DAS_STUDY_FIELDS, value: "year title code"}
            - {name: DAS_TLS_CA, value: "/tls/ca.crt"}
            - {name: DAS_TLS_CERT, value: "/tls/study.crt"}
            - {name: DAS_TLS_KEY, value: "/tls/study.key"}
            - name: DAS_TOKEN
              valueFrom:
                secretKeyRef: {name: das-study, key: study.token}
          ports:
            - {name: https, containerPort: 7710}
          # It reads the whole corpus before it listens.
          startupProbe:
            httpGet: {path: /live, port: https, scheme: HTTPS}
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /live, port: https, scheme: HTTPS}
          readinessProbe:
            httpGet: {path: /ready, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "100m", memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
      volumes:
        - name: tls
          secret: {secretName: das-study, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-study
spec:
  selector: {app: das-study}
  ports:
    - {name: https, port: 7710}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: study-to-orchestrator
spec:
  podSelector: {matchLabels: {app: das-study}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-orchestrator}}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orchestrator-from-study
spec:
  podSelector: {matchLabels: {app: das-orchestrator}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-study}}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: volunteers
spec:
  podSelector: {matchLabels: {app: das-study}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {das/ingress: "true"}}
      ports: [{port: 7710}]

apiVersion: apps/v1
kind: Deployment
metadata:
  name: das-orchestrator
  labels: {das/kind: grpc}
spec:
  selector:
    matchLabels: {app: das-orchestrator}
  template:
    metadata:
      labels: {app: das-orchestrator}
    spec:
      containers:
        - name: main
          image: das-orchestrator
          args: [serve, orchestrator]
          resources:
            requests: {cpu: "500m", memory: 512Mi}
            limits: {memory: 2Gi}
          env:
            - {name: DAS_EMBEDDER_ADDRESS, value: "das-embedder:7700"}
            - {name: DAS_RETRIEVER_ADDRESS, value: "das-retriever:7700"}
            - {name: DAS_JUDGE_ADDRESS, value: "das-judge:7700"}
            - {name: DAS_TOKENS, value: "/tokens/tokens.toml"}
            - {name: DAS_DATABASE_URL, value: "postgresql://das@das-postgres:5432/das"}
            - {name: PGSSLMODE, value: "verify-full"}
            - {name: PGSSLROOTCERT, value: "/tls/ca.crt"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: das-secrets, key: POSTGRES_PASSWORD}
          volumeMounts:
            - {name: tokens, mountPath: /tokens, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: das-tokens, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: das-orchestrator
spec:
  clusterIP: None
  selector: {app: das-orchestrator}
  ports:
    - {name: grpc, port: 7700}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: das-orchestrator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: das-orchestrator}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: das-orchestrator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: das-orchestrator}

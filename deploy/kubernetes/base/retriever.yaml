apiVersion: apps/v1
kind: Deployment
metadata:
  name: das-retriever
  labels: {das/kind: grpc}
spec:
  selector:
    matchLabels: {app: das-retriever}
  template:
    metadata:
      labels: {app: das-retriever}
    spec:
      containers:
        - name: main
          image: das-retriever
          args: [serve, retriever]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          env:
            - {name: DAS_QDRANT_URL, value: "https://das-qdrant:6333"}
            - {name: SSL_CERT_FILE, value: "/tls/ca.crt"}
            - name: DAS_QDRANT_API_KEY
              valueFrom:
                secretKeyRef: {name: das-secrets, key: QDRANT_API_KEY}
---
apiVersion: v1
kind: Service
metadata:
  name: das-retriever
spec:
  clusterIP: None
  selector: {app: das-retriever}
  ports:
    - {name: grpc, port: 7700}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: das-retriever
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: das-retriever}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: das-retriever
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: das-retriever}

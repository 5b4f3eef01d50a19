apiVersion: apps/v1
kind: Deployment
metadata:
  name: das-embedder
  labels: {das/kind: grpc}
spec:
  selector:
    matchLabels: {app: das-embedder}
  template:
    metadata:
      labels: {app: das-embedder}
    spec:
      containers:
        - name: main
          image: das-embedder
          args: [serve, embedder]
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-embedder
spec:
  clusterIP: None
  selector: {app: das-embedder}
  ports:
    - {name: grpc, port: 7700}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: das-embedder
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: das-embedder}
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
  name: das-embedder
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: das-embedder}

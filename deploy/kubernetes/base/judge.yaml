apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-judge
  labels: {das/kind: grpc}
spec:
  # A StatefulSet only so that each replica keeps its downloaded models.
  serviceName: das-judge
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: das-judge}
  template:
    metadata:
      labels: {app: das-judge}
    spec:
      containers:
        - name: main
          image: das-judge
          args: [serve, judge]
          resources:
            requests: {cpu: "2", memory: 1536Mi}
            limits: {memory: 4Gi}
          env:
            - {name: DAS_JUDGE, value: "likelihood"}
            - {name: HF_HOME, value: "/models"}
            # Otherwise torch starts a thread for each core of the node.
            - {name: OMP_NUM_THREADS, value: "2"}
          volumeMounts:
            - {name: models, mountPath: /models}
  volumeClaimTemplates:
    - metadata: {name: models}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-judge
spec:
  clusterIP: None
  selector: {app: das-judge}
  ports:
    - {name: grpc, port: 7700}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: das-judge
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: das-judge}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: das-judge
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: das-judge}

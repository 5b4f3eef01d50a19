apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-judge
  namespace: das
spec:
  template:
    spec:
      containers:
        - name: main
          image: das-judge-remote
          # `kubectl describe pod` then shows why it did not start.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "500m", memory: 256Mi}
            limits: {memory: 1Gi}
          env:
            # Texts leave the cluster for this provider. Put your own choice here.
            - {name: DAS_JUDGE, value: "remote"}
            - {name: DAS_JUDGE_PROFILE, value: "gemini"}
            # Name a model from the provider's current list. Until then the judge refuses to start.
            - {name: DAS_JUDGE_MODEL, value: ""}
            - name: DAS_JUDGE_API_KEY
              valueFrom:
                secretKeyRef: {name: das-judge-api, key: key}

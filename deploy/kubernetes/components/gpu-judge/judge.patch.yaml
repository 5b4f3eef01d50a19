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
          resources:
            requests: {cpu: "500m", memory: 256Mi}
            limits: {memory: 1Gi}
          env:
            - {name: DAS_JUDGE, value: "remote"}
            - {name: DAS_JUDGE_PROFILE, value: "vllm"}
            - {name: DAS_JUDGE_URL, value: "https://das-vllm:8000/v1"}
            - {name: DAS_JUDGE_MODEL, value: "Qwen/Qwen3-30B-A3B-Instruct-2507"}
            - {name: SSL_CERT_FILE, value: "/tls/ca.crt"}
            - name: DAS_JUDGE_API_KEY
              valueFrom:
                secretKeyRef: {name: das-secrets, key: VLLM_API_KEY}

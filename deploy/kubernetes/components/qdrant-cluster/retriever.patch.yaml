apiVersion: apps/v1
kind: Deployment
metadata:
  name: das-retriever
  namespace: das
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: DAS_QDRANT_REPLICAS, value: "3"}
            # Each peer holds all of a corpus, so there is nothing to spread.
            - {name: DAS_QDRANT_SHARDS, value: "1"}

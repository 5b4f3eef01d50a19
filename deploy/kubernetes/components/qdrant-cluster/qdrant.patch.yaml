apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-qdrant
  namespace: das
spec:
  replicas: 3
  serviceName: das-qdrant-peers
  # No peer is ready without a majority, so after an outage they must start together.
  podManagementPolicy: Parallel
  template:
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: das-qdrant}
      containers:
        - name: main
          command: [./entrypoint.sh]
          # The peer whose two addresses are the same founds the cluster.
          args:
            - --uri=https://$(POD_NAME).das-qdrant-peers:6335
            - --bootstrap=https://das-qdrant-0.das-qdrant-peers:6335
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: QDRANT__CLUSTER__ENABLED, value: "true"}
            - {name: QDRANT__CLUSTER__P2P__ENABLE_TLS, value: "true"}
            - {name: QDRANT__TLS__CA_CERT, value: "/tls/ca.crt"}
          ports:
            - {name: peers, containerPort: 6335}

# Peers must find one another before they are ready. Retrievers use das-qdrant, with ready ones only.
apiVersion: v1
kind: Service
metadata:
  name: das-qdrant-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: das-qdrant}
  ports:
    - {name: peers, port: 6335}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: das-qdrant
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: das-qdrant}
---
# A peer that has fallen behind fetches a snapshot through the REST port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qdrant-peers
spec:
  podSelector: {matchLabels: {app: das-qdrant}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-qdrant}}
      ports: [{port: 6333}, {port: 6335}]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-qdrant}}
      ports: [{port: 6333}, {port: 6335}]

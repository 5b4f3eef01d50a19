apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dns
spec:
  # The pipeline holds the authors' labels, and even a query for a name can carry data out.
  podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [das-pipeline]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
        # NodeLocal DNSCache is on the node's network, which no selector matches. It listens on
        # its own address (the add-on's default, or Kubespray's),
        - ipBlock: {cidr: 169.254.20.10/32}
        - ipBlock: {cidr: 169.254.25.10/32}
        # and on that of the DNS Service, which differs from cluster to cluster.
        - ipBlock: {cidr: 10.0.0.0/8}
        - ipBlock: {cidr: 100.64.0.0/10}
        - ipBlock: {cidr: 172.16.0.0/12}
        - ipBlock: {cidr: 192.168.0.0/16}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # A policy sees the port of OpenShift's resolver itself, and not that of its Service.
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}
      ports: [{port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clients
spec:
  podSelector: {matchLabels: {app: das-orchestrator}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {das/client: "true"}}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: monitoring
spec:
  podSelector: {matchLabels: {das/kind: grpc}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {das/monitoring: "true"}}
      ports: [{port: 9100}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orchestrator-to-services
spec:
  podSelector: {matchLabels: {app: das-orchestrator}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchExpressions: [{key: app, operator: In, values: [das-embedder, das-retriever, das-judge]}]}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services-from-orchestrator
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [das-embedder, das-retriever, das-judge]}]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-orchestrator}}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orchestrator-to-postgres
spec:
  podSelector: {matchLabels: {app: das-orchestrator}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-postgres}}
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres-from-orchestrator
spec:
  podSelector: {matchLabels: {app: das-postgres}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-orchestrator}}
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: retriever-to-qdrant
spec:
  podSelector: {matchLabels: {app: das-retriever}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-qdrant}}
      ports: [{port: 6333}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qdrant-from-retriever
spec:
  podSelector: {matchLabels: {app: das-qdrant}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-retriever}}
      ports: [{port: 6333}]
---
# For downloading a model, or calling a hosted API.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: outside
spec:
  podSelector: {matchLabels: {app: das-judge}}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}]

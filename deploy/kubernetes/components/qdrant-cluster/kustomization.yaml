apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - peers.yaml
patches:
  - path: qdrant.patch.yaml
  - path: retriever.patch.yaml

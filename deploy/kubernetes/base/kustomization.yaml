# The Secrets come from `das secrets`. Name your own images in an overlay.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: das
resources:
  - namespace.yaml
  - network.yaml
  - orchestrator.yaml
  - embedder.yaml
  - retriever.yaml
  - judge.yaml
  - qdrant.yaml
  - postgres.yaml
  - backup
  - corpus-backup
patches:
  - path: grpc-service.patch.yaml
    target: {labelSelector: das/kind=grpc}

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: das
resources:
  - ../../base
components:
  - ../../components/pipeline

apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# kubectl -n das create secret generic das-judge-api --from-file=key=FILE
patches:
  - path: judge.patch.yaml

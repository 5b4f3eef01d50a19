apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - vllm.yaml
patches:
  - path: judge.patch.yaml
  # Now only vLLM downloads a model.
  - target: {kind: NetworkPolicy, name: outside}
    patch: |
      - {op: replace, path: /spec/podSelector/matchLabels/app, value: das-vllm}

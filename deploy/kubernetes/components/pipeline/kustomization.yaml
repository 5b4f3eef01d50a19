apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - pipeline.yaml
configMapGenerator:
  - name: das-pipeline-script
    files: [pipeline.sh]

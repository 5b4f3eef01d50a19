apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - jobs.yaml
patches:
  - path: job.patch.yaml
    target: {kind: CronJob}

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - jobs.yaml
configMapGenerator:
  - name: das-backup-scripts
    files: [backup.sh, restore.sh]
patches:
  - path: job.patch.yaml
    target: {kind: CronJob}

apiVersion: batch/v1
kind: CronJob
metadata:
  name: das-backup
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          containers:
            - name: main
              command: [sh, /scripts/backup.sh]
              env:
                - {name: KEEP, value: "7"}
---
# Never scheduled. It is the template for:  kubectl create job --from=cronjob/das-restore NAME
apiVersion: batch/v1
kind: CronJob
metadata:
  name: das-restore
spec:
  suspend: true
  schedule: "0 0 1 1 *"
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          containers:
            - name: main
              command: [sh, /scripts/restore.sh]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: das-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: backup-to-postgres
spec:
  podSelector: {matchLabels: {app: das-backup}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-postgres}}
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres-from-backup
spec:
  podSelector: {matchLabels: {app: das-postgres}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-backup}}
      ports: [{port: 5432}]

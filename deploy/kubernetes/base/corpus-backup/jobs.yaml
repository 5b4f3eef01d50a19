apiVersion: batch/v1
kind: CronJob
metadata:
  name: das-corpus-backup
spec:
  schedule: "47 2 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      backoffLimit: 2
      # A job that hangs would keep every later one from starting.
      activeDeadlineSeconds: 43200
      template:
        spec:
          containers:
            - name: main
              command: [das, corpus, backup, /backups]
              env:
                - {name: DAS_KEEP_DAYS, value: "7"}
                - name: DAS_TOKEN
                  valueFrom:
                    secretKeyRef: {name: das-secrets, key: BACKUP_TOKEN}
---
# Never scheduled. It is the template for:  kubectl create job --from=cronjob/das-corpus-restore NAME
apiVersion: batch/v1
kind: CronJob
metadata:
  name: das-corpus-restore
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
              command: [sh, -fc, "exec das corpus restore $RESTORE"]
              env:
                # The arguments, such as "/backups --all". Like this, it only lists the corpora.
                - {name: RESTORE, value: "/backups"}
                - name: DAS_TOKEN
                  valueFrom:
                    secretKeyRef: {name: das-secrets, key: RESTORE_TOKEN}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: das-corpus-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: backup-to-orchestrator
spec:
  podSelector: {matchLabels: {app: das-corpus-backup}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-orchestrator}}
      ports: [{port: 7700}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orchestrator-from-backup
spec:
  podSelector: {matchLabels: {app: das-orchestrator}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-corpus-backup}}
      ports: [{port: 7700}]

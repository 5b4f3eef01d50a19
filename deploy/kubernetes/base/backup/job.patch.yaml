# What backing up and restoring have in common.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: any
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A job that hangs would keep every later one from starting.
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: {app: das-backup}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            runAsGroup: 999
            fsGroup: 999
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: main
              # The server's own image: pg_dump refuses a server that is newer than itself.
              image: postgres:17
              env:
                - {name: BACKUP_FOLDER, value: "/backups"}
                - {name: PGDATABASE, value: "das"}
                - {name: PGHOST, value: "das-postgres"}
                - {name: PGPORT, value: "5432"}
                - {name: PGUSER, value: "das"}
                - {name: PGCONNECT_TIMEOUT, value: "30"}
                - {name: PGSSLMODE, value: "verify-full"}
                - {name: PGSSLROOTCERT, value: "/tls/ca.crt"}
                - name: PGPASSWORD
                  valueFrom:
                    secretKeyRef: {name: das-secrets, key: POSTGRES_PASSWORD}
              resources:
                requests: {cpu: "100m", memory: 128Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
                - {name: scripts, mountPath: /scripts, readOnly: true}
                - {name: tls, mountPath: /tls, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: das-backups}
            - name: scripts
              configMap: {name: das-backup-scripts}
            - name: tls
              secret:
                secretName: das-tls
                items: [{key: ca.crt, path: ca.crt}]
            - {name: tmp, emptyDir: {}}

# What backing up and restoring the corpora have in common.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: any
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {app: das-corpus-backup}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: main
              image: das-cli
              env:
                - {name: DAS_SERVER, value: "das-orchestrator:7700"}
                - {name: DAS_TLS_CA, value: "/tls/ca.crt"}
              resources:
                requests: {cpu: "200m", memory: 256Mi}
                limits: {memory: 2Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
                - {name: tls, mountPath: /tls, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: das-corpus-backups}
            - name: tls
              secret:
                secretName: das-tls
                items: [{key: ca.crt, path: ca.crt}]
            - {name: tmp, emptyDir: {}}

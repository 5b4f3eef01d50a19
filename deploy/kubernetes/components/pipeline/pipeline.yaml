# The export holds the authors' labels. So this pod calls no service, and has no network and no secret.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: das-pipeline
spec:
  schedule: "7 4 * * 1"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 86400
      podFailurePolicy:
        rules:
          # 8 is a refusal, and 2 is bad input or a bad option. Trying again would not change the export.
          - action: FailJob
            onExitCodes: {containerName: main, operator: In, values: [2, 8]}
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
      template:
        metadata:
          labels: {app: das-pipeline}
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
              command: [sh, /scripts/pipeline.sh]
              env:
                - {name: EXPORT, value: "/export/export.csv"}
                - {name: READING, value: "--text-field text --author-field author"}
                - {name: AUDIT, value: ""}
                - {name: PROTECT, value: ""}
                - {name: RESULTS_FOLDER, value: "/results"}
                - {name: PRIVATE_FOLDER, value: "/private"}
                - {name: HF_HUB_OFFLINE, value: "1"}
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {memory: 8Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: export, mountPath: /export, readOnly: true}
                - {name: results, mountPath: /results}
                - {name: private, mountPath: /private}
                - {name: script, mountPath: /scripts, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: export
              persistentVolumeClaim: {claimName: das-export, readOnly: true}
            - name: results
              persistentVolumeClaim: {claimName: das-results}
            - name: private
              persistentVolumeClaim: {claimName: das-release-keys}
            - name: script
              configMap: {name: das-pipeline-script}
            - {name: tmp, emptyDir: {}}
---
# It allows nothing. In a namespace without the base's policies, this is what cuts the pod off.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pipeline
spec:
  podSelector: {matchLabels: {app: das-pipeline}}
  policyTypes: [Ingress, Egress]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: das-export
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: das-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: das-release-keys
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}

# Each replica takes one GPU with 80 GB. Scale it to the GPUs that you have.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: das-vllm
spec:
  serviceName: das-vllm
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels: {app: das-vllm}
  template:
    metadata:
      labels: {app: das-vllm}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # The image's own user. It supports no user but root outside group 0.
        runAsUser: 2000
        runAsGroup: 0
        fsGroup: 0
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: main
          image: vllm/vllm-openai:v0.26.0
          args:
            - Qwen/Qwen3-30B-A3B-Instruct-2507
            - --max-model-len=32768
            - --enable-prefix-caching
            - --ssl-certfile=/tls/tls.crt
            - --ssl-keyfile=/tls/tls.key
          env:
            - {name: HOME, value: "/models"}
            - {name: HF_HOME, value: "/models"}
            - {name: USER, value: "vllm"}
            - {name: VLLM_NO_USAGE_STATS, value: "1"}
            - name: VLLM_API_KEY
              valueFrom:
                secretKeyRef: {name: das-secrets, key: VLLM_API_KEY}
          ports:
            - {name: https, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
          resources:
            requests: {cpu: "4", memory: 32Gi}
            limits: {memory: 64Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: models, mountPath: /models}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: tls
          secret: {secretName: das-tls, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 4Gi}}
  volumeClaimTemplates:
    - metadata: {name: models}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: das-vllm
spec:
  selector: {app: das-vllm}
  ports:
    - {name: https, port: 8000}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: judge-to-vllm
spec:
  podSelector: {matchLabels: {app: das-judge}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: das-vllm}}
      ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vllm-from-judge
spec:
  podSelector: {matchLabels: {app: das-vllm}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: das-judge}}
      ports: [{port: 8000}]

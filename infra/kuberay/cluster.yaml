# A head, on which runs start, and GPU workers. It needs the KubeRay operator, the image of infra/Dockerfile
# and a Secret named trackpipe: see docs/services.md.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: trackpipe
spec:
  rayVersion: "2.61.0"
  headGroupSpec:
    rayStartParams:
      include-dashboard: "false"
      num-cpus: "0" # Leaves them to the driver.
      port: "6379"
    template:
      spec:
        automountServiceAccountToken: false
        securityContext: &account
          runAsNonRoot: true
          runAsUser: 1000
          runAsGroup: 1000
          fsGroup: 1000
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: head
            image: &image trackpipe:latest
            securityContext: &unprivileged
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            envFrom: [{secretRef: {name: trackpipe}}] # For MLflow and Prefect. `env` has the last word.
            env:
              - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
              - {name: RAY_ADDRESS, value: "$(POD_IP):6379"}
              - &auth-mode {name: RAY_AUTH_MODE, value: token}
              - &token
                name: RAY_AUTH_TOKEN
                valueFrom: {secretKeyRef: {name: trackpipe, key: RAY_AUTH_TOKEN}}
              - &endpoint
                name: AWS_ENDPOINT_URL
                valueFrom: {secretKeyRef: {name: trackpipe, key: AWS_ENDPOINT_URL, optional: true}}
              - &key-id
                name: AWS_ACCESS_KEY_ID
                valueFrom: {secretKeyRef: {name: trackpipe, key: AWS_ACCESS_KEY_ID}}
              - &key
                name: AWS_SECRET_ACCESS_KEY
                valueFrom: {secretKeyRef: {name: trackpipe, key: AWS_SECRET_ACCESS_KEY}}
              - &cache {name: TRACKPIPE_CACHE, value: /cache}
            ports: [{name: gcs-server, containerPort: 6379}]
            # KubeRay's own probes ask Ray's dashboard, which isn't installed.
            readinessProbe: {tcpSocket: {port: 6379}}
            livenessProbe: {tcpSocket: {port: 6379}, initialDelaySeconds: 60, failureThreshold: 12}
            resources:
              limits: {cpu: "4", memory: 16Gi}
            volumeMounts:
              - {name: cache, mountPath: /cache}
              - {name: shared-memory, mountPath: /dev/shm}
              - {name: workspaces, mountPath: /workspaces}
        volumes:
          - {name: cache, emptyDir: {sizeLimit: 50Gi}}
          - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 8Gi}}
          - {name: workspaces, persistentVolumeClaim: {claimName: trackpipe-workspaces}}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 2
      minReplicas: 0
      maxReplicas: 64
      rayStartParams: # KubeRay takes the numbers of CPUs and GPUs from the limits.
        node-manager-port: "6380"
        object-store-memory: "4000000000"
      template:
        spec:
          automountServiceAccountToken: false
          securityContext: *account
          tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
          containers:
            - name: worker
              image: *image
              securityContext: *unprivileged
              env: [*auth-mode, *token, *endpoint, *key-id, *key, *cache]
              readinessProbe: {tcpSocket: {port: 6380}}
              livenessProbe: {tcpSocket: {port: 6380}, initialDelaySeconds: 60, failureThreshold: 12}
              resources:
                limits: {cpu: "12", memory: 48Gi, nvidia.com/gpu: "1"}
              volumeMounts:
                - {name: cache, mountPath: /cache}
                - {name: shared-memory, mountPath: /dev/shm}
          volumes:
            - {name: cache, emptyDir: {sizeLimit: 200Gi}}
            - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 16Gi}}

# The head's workspaces outlive its pod.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: trackpipe-workspaces
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 100Gi}

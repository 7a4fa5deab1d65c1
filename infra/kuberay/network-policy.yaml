# Only the cluster's own pods reach its pods: PyTorch's rendezvous and NCCL check no credentials.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: trackpipe
spec:
  podSelector:
    matchLabels: {ray.io/cluster: trackpipe}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {ray.io/cluster: trackpipe}

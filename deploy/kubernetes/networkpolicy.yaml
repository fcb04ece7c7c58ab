# Requests come only from namespaces labelled sandbox-client=true, and nothing goes out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandbox
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sandbox}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {sandbox-client: "true"}
      ports:
        - {port: http, protocol: TCP}
  # With --allow-net or --mcp-config, add DNS and those destinations here.
  egress: []

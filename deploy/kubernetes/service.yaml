apiVersion: v1
kind: Service
metadata:
  name: sandbox
spec:
  selector: {app.kubernetes.io/name: sandbox}
  ports:
    - {name: http, port: 8080, targetPort: http}

# For your application. Any worker answers for any user.
apiVersion: v1
kind: Service
metadata:
  name: terec
spec:
  selector:
    app.kubernetes.io/name: terec
  ports:
    - {name: http, port: 6066, targetPort: http}
---
# An address for each worker, ready or not, for Prometheus's dns_sd_configs.
apiVersion: v1
kind: Service
metadata:
  name: terec-workers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: terec
  ports:
    - {name: http, port: 6066, targetPort: http}

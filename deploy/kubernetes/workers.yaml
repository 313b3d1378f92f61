apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: terec
spec:
  replicas: 2
  serviceName: terec-workers
  podManagementPolicy: Parallel
  minReadySeconds: 10
  # A volume is only a copy of what Kafka has, and one left behind would keep forgotten users.
  persistentVolumeClaimRetentionPolicy:
    whenScaled: Delete
    whenDeleted: Delete
  selector:
    matchLabels:
      app.kubernetes.io/name: terec
  template:
    metadata:
      labels:
        app.kubernetes.io/name: terec
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "6066"
    spec:
      # Or the service `terec` would set TEREC_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: terec
      containers:
        - name: worker
          image: terec
          args: [worker, --config, /etc/terec/terec.toml]
          ports:
            - name: http
              containerPort: 6066
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 2Gi
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          # Patient, because a rebalance makes all workers unready at once, and they still answer.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 3
            periodSeconds: 3
            failureThreshold: 20
          lifecycle:
            # Requests keep arriving until every node has heard that the pod is leaving.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/terec, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/terec, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap: {name: terec}
        - name: secrets
          secret: {secretName: terec, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: terec
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: terec

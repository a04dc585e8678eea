# An Agones Fleet of vehicle-demo servers. First create the secret:
#   vehicle-demo key slipstream.key
#   kubectl create secret generic slipstream --from-file=key=slipstream.key
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: slipstream
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7777" # This TCP port is reachable only inside the cluster. The sidecar uses 8080.
        spec:
          terminationGracePeriodSeconds: 30
          securityContext:
            fsGroup: 65532
          containers:
            - name: server
              image: slipstream:latest # Push the Dockerfile's image to a registry, and name it here.
              args: [serve, --listen, ":7777", --http, ":7777", --key, /run/secrets/slipstream/key, --rooms, "8", --drain, 25s]
              resources:
                requests: {cpu: "1", memory: 256Mi}
                limits: {memory: 512Mi} # There is no CPU limit, because throttling delays ticks.
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
              volumeMounts:
                - name: key
                  mountPath: /run/secrets/slipstream
                  readOnly: true
          volumes:
            - name: key
              secret:
                secretName: slipstream
                defaultMode: 0440

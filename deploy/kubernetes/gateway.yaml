apiVersion: v1
kind: Service
metadata:
  name: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true # a draining node must keep its name
  selector:
    app: gateway
  ports:
    - { name: cdp, port: 9222 }
    - { name: http, port: 7777 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: gateway
spec:
  serviceName: nodes
  replicas: 3 # as many as haproxy.cfg lists
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: gateway
  template:
    metadata:
      labels:
        app: gateway
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would be read as settings
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        # Chromium's own sandbox needs user namespaces, which RuntimeDefault forbids.
        # Better still is a Localhost profile that adds clone, unshare and chroot to it.
        seccompProfile:
          type: Unconfined
      containers:
        - name: gateway
          image: cdp-gateway
          env:
            - name: GATEWAY_SERVER_NODE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - { name: GATEWAY_SERVER_DRAIN_TIMEOUT, value: 5m }
            - { name: GATEWAY_TLS_TERMINATED_BY_PROXY, value: "true" }
            - { name: GATEWAY_AUTH_PUBLIC_KEYS, value: /etc/cdp-gateway/public-keys.json }
            - { name: GATEWAY_AUTH_REVOCATIONS, value: /etc/cdp-gateway/revocations.json }
          ports:
            - { name: cdp, containerPort: 9222 }
            - { name: http, containerPort: 7777 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: auth, mountPath: /etc/cdp-gateway, readOnly: true }
            - { name: home, mountPath: /var/lib/cdp-gateway }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: auth
          secret:
            secretName: gateway-auth
        - name: home
          emptyDir: {}
        - name: scratch
          emptyDir: {}

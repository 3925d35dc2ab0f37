apiVersion: v1
kind: Service
metadata:
  name: browsers
spec:
  selector:
    app: haproxy
  ports:
    - { name: cdp, port: 9222 }
    - { name: http, port: 7777 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: haproxy
spec:
  replicas: 2
  selector:
    matchLabels:
      app: haproxy
  template:
    metadata:
      labels:
        app: haproxy
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: haproxy
          image: haproxy:2.8
          env:
            - { name: CDP_BIND, value: ":9222" }
            - { name: HTTP_BIND, value: ":7777" }
            - { name: TLS_PEM, value: /etc/tls/tls.pem }
            - { name: CDP_0, value: "gateway-0.nodes.cdp-gateway.svc.cluster.local:9222" }
            - { name: CDP_1, value: "gateway-1.nodes.cdp-gateway.svc.cluster.local:9222" }
            - { name: CDP_2, value: "gateway-2.nodes.cdp-gateway.svc.cluster.local:9222" }
            - { name: HTTP_0, value: "gateway-0.nodes.cdp-gateway.svc.cluster.local:7777" }
            - { name: HTTP_1, value: "gateway-1.nodes.cdp-gateway.svc.cluster.local:7777" }
            - { name: HTTP_2, value: "gateway-2.nodes.cdp-gateway.svc.cluster.local:7777" }
          ports:
            - { name: cdp, containerPort: 9222 }
            - { name: http, containerPort: 7777 }
          readinessProbe:
            tcpSocket: { port: cdp }
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /usr/local/etc/haproxy, readOnly: true }
            - { name: tls, mountPath: /etc/tls, readOnly: true }
      volumes:
        - name: config
          configMap:
            name: haproxy
        - name: tls
          secret:
            secretName: gateway-tls

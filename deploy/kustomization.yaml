# kubectl apply -k deploy, once the Secrets in docs/deploy.md exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cdp-gateway
resources:
  - kubernetes/gateway.yaml
  - kubernetes/haproxy.yaml
  - kubernetes/network-policy.yaml
configMapGenerator:
  - name: haproxy
    files:
      - haproxy.cfg
images:
  - name: cdp-gateway # set newName to where you pushed the image of deploy/Dockerfile
    newTag: latest

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sandbox
resources: [namespace.yaml, deployment.yaml, service.yaml, scaling.yaml, networkpolicy.yaml]
images:
  - name: sandbox
    newName: registry.example.com/sandbox # where you pushed the image
    newTag: v1

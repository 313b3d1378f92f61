# kubectl create secret generic terec --from-literal=admin-token="$(openssl rand -hex 24)"
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - workers.yaml
  - services.yaml

# The name of the map changes with its content, so editing terec.toml restarts the workers in turn.
configMapGenerator:
  - name: terec
    files: [terec.toml]

images:
  # Add newName with the repository that you pushed the image to.
  - name: terec
    newTag: 0.1.0

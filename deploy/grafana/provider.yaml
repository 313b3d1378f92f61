apiVersion: 1
providers:
  - name: terec
    type: file
    options:
      path: /etc/terec

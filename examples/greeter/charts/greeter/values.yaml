greeting: Hello
site: nowhere
replicas: 1
service:
  enabled: true

resources:
- namespace.yaml
- manager.yaml
- service.yaml

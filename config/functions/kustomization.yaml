resources:
- namespace.yaml
- rbac.yaml

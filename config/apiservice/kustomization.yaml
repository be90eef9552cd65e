resources:
- apiservice.yaml

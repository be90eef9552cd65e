resources:
- config_v1alpha1_repository.yaml
- porch_v1alpha2_packagerevision.yaml

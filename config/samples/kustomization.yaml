resources:
- config_v1alpha1_repository.yaml
- config_v1alpha1_packagevariant.yaml
- config_v1alpha2_packagevariantset.yaml
- porch_v1alpha2_packagerevision.yaml
- config_v1alpha1_functionconfig.yaml

## Append samples of your project ##
resources:
- config_v1alpha1_repository.yaml
- porch_v1alpha2_packagerevision.yaml
# +kubebuilder:scaffold:manifestskustomizesamples

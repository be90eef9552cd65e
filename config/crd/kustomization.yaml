resources:
- bases/config.porch.kpt.dev_repositories.yaml
- bases/config.porch.kpt.dev_packagevariants.yaml
- bases/config.porch.kpt.dev_packagevariantsets.yaml
- bases/porch.kpt.dev_packagerevisions.yaml
- bases/config.porch.kpt.dev_packagerevs.yaml
- bases/config.porch.kpt.dev_functionconfigs.yaml

# Reconciles the Repositories that are labelled porch.kpt.dev/shard=one.
resources:
- ../base

nameSuffix: -one

labels:
- pairs:
    porch.kpt.dev/shard: one
  includeSelectors: true

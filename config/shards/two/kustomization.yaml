# Reconciles the Repositories that are labelled porch.kpt.dev/shard=two.
resources:
- ../base

nameSuffix: -two

labels:
- pairs:
    porch.kpt.dev/shard: two
  includeSelectors: true

# controller-gen writes one configuration for all validators. Porch's clients
# expect one for each kind, so each folder keeps its own webhooks and renames it.
resources:
- packagerevision
- repository

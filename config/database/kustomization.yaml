# The default install, with the metadata of v1alpha1 revisions in a PostgreSQL database that you provide.
resources:
- ../default

components:
- settings

resources:
# For the manager.
- service_account.yaml
- role.yaml
- role_binding.yaml
- leader_election_role.yaml
- leader_election_role_binding.yaml
- auth_delegator_binding.yaml
- auth_reader_binding.yaml
- injection_role.yaml
- health_role.yaml
# For users.
- viewer_role.yaml
- author_role.yaml
- approver_role.yaml
- repository_admin_role.yaml

resources:
- namespace.yaml
- manager.yaml
- disruption_budget.yaml
- service.yaml
- receiver_service.yaml

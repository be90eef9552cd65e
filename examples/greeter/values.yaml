# Values that differ from the chart's own, which are in charts/greeter/values.yaml.
replicas: 2

# Two shards, to install beside config/default.
resources:
- one
- two

replicas: 3
limits: {cpu: null}
labels: {app: other, "on": "yes"}
tags: {sessions: true}
global: {region: west}

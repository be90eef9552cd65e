replicas: 1
big: 12345678
greeting: "hello {{ .Release.Name }}"
labels: {}
limits: {cpu: 100m, memory: 64Mi}
global: {region: east}
tags: {sessions: false}
cache: {enabled: true}
sessions: {size: 9}

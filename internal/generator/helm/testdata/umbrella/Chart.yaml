apiVersion: v2
name: umbrella
version: 1.0.0
appVersion: "2.5"
kubeVersion: ">=1.25.0-0"
dependencies:
- {name: common, version: 1.x}
- name: cache
  version: 0.1.0
  condition: cache.enabled
  import-values: [{child: service, parent: imported}]
- {name: cache, version: 0.1.0, alias: sessions, tags: [sessions]}

# Three rules for a Repository. Keep those that you want, set your registry, and apply them with:
#   kubectl patch repository NAME --type=merge --patch-file examples/validators/patch.yaml
# A merge patch replaces the whole list of validators.
spec:
  approval:
    validators:
    # An image without a tag or a digest is :latest too.
    - name: no-latest
      image: starlark:v0.5.5
      configMap:
        source: |
          def containers(node):
            found = []
            if type(node) == "dict":
              for key, value in node.items():
                if key in ("containers", "initContainers", "ephemeralContainers") and type(value) == "list":
                  found += [c for c in value if type(c) == "dict"]
                else:
                  found += containers(value)
            elif type(node) == "list":
              for item in node:
                found += containers(item)
            return found

          problems = []
          for r in ctx.resource_list["items"]:
            for c in containers(r.get("spec")):
              where = "%s/%s: container %s" % (r["kind"], r["metadata"].get("name"), c.get("name"))
              image = str(c.get("image", ""))
              last = image.split("/")[-1]
              if image and "@" not in image and (":" not in last or last.endswith(":latest")):
                problems.append("%s uses %s; name a version" % (where, image))
          if problems:
            fail("; ".join(problems))
    # The slash at the end keeps registry.example.com.evil.example out.
    - name: only-our-registry
      image: starlark:v0.5.5
      configMap:
        prefix: registry.example.com/
        source: |
          def containers(node):
            found = []
            if type(node) == "dict":
              for key, value in node.items():
                if key in ("containers", "initContainers", "ephemeralContainers") and type(value) == "list":
                  found += [c for c in value if type(c) == "dict"]
                else:
                  found += containers(value)
            elif type(node) == "list":
              for item in node:
                found += containers(item)
            return found

          problems = []
          for r in ctx.resource_list["items"]:
            for c in containers(r.get("spec")):
              where = "%s/%s: container %s" % (r["kind"], r["metadata"].get("name"), c.get("name"))
              prefix = ctx.resource_list["functionConfig"]["data"]["prefix"]
              if "image" in c and not str(c["image"]).startswith(prefix):
                problems.append("%s uses %s, which is not in %s" % (where, c["image"], prefix))
          if problems:
            fail("; ".join(problems))
    # Every container has limits for both CPU and memory.
    - name: limits-are-set
      image: starlark:v0.5.5
      configMap:
        source: |
          def containers(node):
            found = []
            if type(node) == "dict":
              for key, value in node.items():
                if key in ("containers", "initContainers", "ephemeralContainers") and type(value) == "list":
                  found += [c for c in value if type(c) == "dict"]
                else:
                  found += containers(value)
            elif type(node) == "list":
              for item in node:
                found += containers(item)
            return found

          problems = []
          for r in ctx.resource_list["items"]:
            for c in containers(r.get("spec")):
              where = "%s/%s: container %s" % (r["kind"], r["metadata"].get("name"), c.get("name"))
              limits = (c.get("resources") or {}).get("limits") or {}
              for resource in ("cpu", "memory"):
                if not limits.get(resource):
                  problems.append("%s has no %s limit" % (where, resource))
          if problems:
            fail("; ".join(problems))

-- Tells Argo CD the health of Porch's objects. It needs none of Lua's libraries, which Argo CD switches off.
local function verdict(status, message)
  return { status = status, message = message or "" }
end

-- A v1alpha1 revision is complete when its request returns, and its conditions are its package's own.
if obj.apiVersion == "porch.kpt.dev/v1alpha1" then
  return verdict("Healthy")
end

if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
  return verdict("Progressing", "Waiting for Porch to act on the spec")
end

local conditions = {}
for _, condition in ipairs(obj.status.conditions or {}) do
  conditions[condition.type] = condition
end
local ready, stalled, rollout = conditions.Ready or {}, conditions.Stalled or {}, conditions.RolledOut or {}

if stalled.status == "True" then
  return verdict("Degraded", stalled.message)
end
if ready.reason == "Suspended" then
  return verdict("Suspended", ready.message)
end
if ready.status ~= "True" then
  return verdict("Progressing", ready.message)
end
if rollout.status == "False" then
  local phases = { Paused = "Suspended", Blocked = "Degraded", Failed = "Degraded", RolledBack = "Degraded" }
  return verdict(phases[rollout.reason] or "Progressing", rollout.message)
end
return verdict("Healthy", ready.message)

local RAISE_ABOVE = 0.5

-- A risk comes true by its own chance, or through any of its causes, taken as independent.
function on_event(node, neighbours, ops)
  local chance = node.fields.chance
  if chance < 0 or chance > 1 then error("chance must be from 0 to 1") end

  local avoided, driver, strongest = 1 - chance, null, chance
  for _, cause in ipairs(neighbours.causes) do
    local through = cause.link.strength * (cause.fields.likelihood or 0)
    avoided = avoided * (1 - through)
    if through > strongest then driver, strongest = cause.id, through end
  end

  local likelihood = 1 - avoided
  if likelihood > RAISE_ABOVE and node.fields.status == "watched" then
    ops.update { node = node.id, version = "*", fields = { status = "raised" } }
    ops.put {
      node = "alert-" .. node.id, type = "alert", links = { risk = node.id },
      fields = { text = node.fields.title .. " is now more likely than not" },
    }
  end
  return { likelihood = likelihood, driver = driver }
end

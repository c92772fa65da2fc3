-- Sends the budget to all its reviewers at once, and releases it when every one has approved.
function on_action(name, payload, node, neighbours, ops)
  if node.fields.status ~= "draft" then error("it is " .. node.fields.status .. " already") end
  if #neighbours.reviewers == 0 then error("it has no reviewers") end

  local reviewed = ops.checkpoint("reviewed")
  ops.update { node = node.id, version = "*", fields = { status = "in review" }, toward = reviewed }
  for _, reviewer in ipairs(neighbours.reviewers) do
    ops.action {
      name = "review", node = reviewer.id, space = reviewer.space,
      payload = { amount = node.fields.amount }, toward = reviewed,
    }
  end
  ops.update { node = node.id, version = "*", fields = { status = "released" }, after = reviewed }
end

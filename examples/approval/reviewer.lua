function on_action(name, payload, node, neighbours, ops)
  if payload.amount > node.fields.limit then
    error(string.format("%.0f is above the limit of %.0f", payload.amount, node.fields.limit))
  end
  return { approved = node.fields.approved + 1 }
end

description: What bird strikes have cost, for each airport and phase of flight.
inputs:
  airport: {type: "str[n]", column: Airport Name}
  phase: {type: "str[n]", column: Phase of flight}
  cost: {type: "i64[n]", column: Cost Total $}
steps:
  airports, phases, costs: group_by(cost, (airport, phase))
  total: sum(costs, axis=-1)
outputs: [airports, phases, total]

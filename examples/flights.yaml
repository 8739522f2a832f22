description: The ten states from which the most flights leave, and the share of those that stay within the state.
inputs:
  iata: str[airports]
  state: str[airports]
  origin: str[routes]
  destination: str[routes]
  count: i64[routes]
steps:
  route, start: join(origin, iata)
  at_home: isin((destination[route], state[start]), (iata, state))
  states, flights, internal: group_by((count[route], count[route] * at_home), state[start])
  departures, top: topk(sum(flights, axis=-1), 10)
  busiest: states[top]
  share_within: sum(internal, axis=-1)[top] / departures
outputs: [busiest, departures, share_within]

name: flight_search
description: Finds the fewest flights from one airport to every other, by breadth-first search.
inputs:
  origin: str[routes]
  destination: str[routes]
params:
  start: {type: str, default: ABE}
steps:
  airport: unique(concat(origin, destination))
  leaves: join(origin, airport)[1]
  lands: join(destination, airport)[1]
  edges: group_by(lands, leaves, n=len(airport))[1]
  search:
    state:
      flights: where(airport == start, 0, -1)
      frontier: flatnonzero(airport == start)
    while: len(frontier) > 0
    steps:
      seen: flatten(edges[frontier])
      fresh: unique(seen[flights[seen] < 0])
    next:
      flights: scatter(flights, fresh, turn + 1)
      frontier: fresh
    collect:
      sizes: len(frontier)
  flights: search.flights # -1 for an airport out of reach
  sizes: search.sizes # of airports, by their number of flights
outputs: [airport, flights, sizes]
expect: {launches: 50}

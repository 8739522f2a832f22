name: shortest_paths
description: Finds the distance from one vertex to every other by Bellman-Ford. Each turn follows only the edges of the vertices that came nearer.
inputs:
  edges: list<i32> # where the edges of each vertex lead
  weights: list<f32> # and how long they are
params:
  start: {type: i64, default: 0}
steps:
  search:
    state:
      distance: where(iota(len(edges)) == start, f32(0), inf)
      nearer: "[start]"
    while: len(nearer) > 0
    limit: len(edges) # only a negative cycle takes more turns
    steps:
      offered: flatten(weights[nearer] + distance[nearer])
      best: scatter(distance, flatten(edges[nearer]), offered, op="min")
    next:
      distance: best
      nearer: flatnonzero(best < distance)
  distance: search.distance
outputs: [distance]
expect: {launches: 9}

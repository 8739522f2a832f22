name: vector_search
description: Finds each query's nearest vectors in an inverted file, searching only the cells whose centroids are nearest.
inputs:
  queries: f32[q, d]
  centroids: f32[cells, d]
  members: list<i32>   # for each cell, the numbers of its vectors
  vectors: f32[n, d]
params:
  probes: {type: i64, default: 8}
  k: {type: i64, default: 10}
steps:
  to_centroid: sum(pow(queries[:, None] - centroids, 2), axis=-1)
  cell_distance, probed: topk(to_centroid, probes, largest=False)
  candidates: flatten(members[probed], axis=2)
  to_candidate: sum(pow(vectors[candidates] - queries, 2), axis=-1)
  squared_distance, rank: topk(to_candidate, k, largest=False)
  neighbour: take_along_axis(candidates, rank)
outputs: [neighbour, squared_distance]
expect: {launches: 21}

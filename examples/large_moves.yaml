name: large-moves
description: The days on which a price stands far below its peak, and the volume traded on them.
inputs:
  price: f32[n]
  volume: {type: "i32[n]", fill: 0}
params:
  limit: {type: f32, default: 0.05}
steps:
  drop: 1 - price / cummax(price)
  low: drop > limit
  days: flatnonzero(low)
  traded: cumsum(volume[low])
outputs: [days, traded]
expect: {launches: 1}

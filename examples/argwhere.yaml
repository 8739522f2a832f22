name: argwhere
description: The row and column of every pixel above a threshold.
inputs:
  image: f32[rows, cols]
params:
  threshold: {type: f32, default: 0.5}
steps:
  bright: image > threshold
  spots: argwhere(bright)
outputs: [spots]
expect: {launches: 1}

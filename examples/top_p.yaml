name: top-p
description: Samples a token for each sequence, from the likeliest tokens that together reach a probability of p.
inputs:
  logits: f32[batch, vocabulary]
params:
  p: {type: f32, default: 0.9}
  seed: {type: i64, default: 0}
steps:
  chance: softmax(sort(logits, descending=True), axis=-1)
  before: cumsum(chance, axis=-1, exclusive=True)
  nucleus: sum(where(before < p, chance, 0), axis=-1, keepdims=True)
  draw: reshape(random(batch, seed), (batch, 1)) * nucleus
  rank: count_nonzero(before <= draw, axis=-1, keepdims=True) - 1
  token: flatten(take_along_axis(argsort(logits, descending=True), rank))
outputs: [token]
expect: {launches: 10}

name: sampler
description: Samples a language model's next token for each sequence, with a temperature, top-k, top-p and the sequence's own seed.
inputs:
  logits: f32[batch, 128256]
  temperature: f32[batch]
  seed: i64[batch]
params:
  k: {type: i64, default: 50}
  p: {type: f32, default: 0.9}
steps:
  best, tokens: topk(logits, k)
  chance: softmax(best / reshape(temperature, (-1, 1)), axis=-1)
  before: cumsum(chance, axis=-1, exclusive=True)
  nucleus: sum(where(before < p, chance, 0), axis=-1, keepdims=True)
  rank: count_nonzero(before <= random(1, seed) * nucleus, axis=-1, keepdims=True) - 1
  token: flatten(take_along_axis(tokens, rank))
outputs: [token]
expect: {launches: 2}

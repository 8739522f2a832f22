name: layer norm
description: Normalises each token's activations, and quantises them to 8 bits with a scale for each token.
inputs:
  activations: f16[tokens, 4096]
  weight: f32[4096]
  bias: f32[4096]
steps:
  x: f32(activations)
  centred: x - mean(x, axis=-1, keepdims=True)
  normed: centred / sqrt(var(x, axis=-1, keepdims=True) + 1e-5) * weight + bias
  scale: maximum(max(abs(normed), axis=-1, keepdims=True), 1e-30) / 127
  quantised: i8(round(normed / scale))
outputs: [quantised, scale]
expect: {launches: 1}

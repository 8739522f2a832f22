name: experts
description: Routes each token to the best two of eight experts, and lists each expert's tokens with their weights.
inputs:
  logits: f32[tokens, 8]
steps:
  best, expert: topk(logits, 2)
  experts, slots: group_by(iota(2 * tokens), flatten(expert), n=8)
  token: slots // 2
  weight: flatten(softmax(best, axis=-1))[slots]
outputs: [token, weight]
expect: {launches: 6}

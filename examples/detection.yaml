name: detection
description: The most confident boxes of an object detector, each with its likeliest class.
inputs:
  boxes: f32[n, 4]
  scores: f32[n, classes]
params:
  threshold: {type: f32, default: 0.5}
steps:
  confidence: max(scores, axis=-1)
  likely: confidence > threshold
  best_score, rank: topk(confidence[likely], 100)
  best: flatnonzero(likely)[rank]
  best_box: boxes[best]
  best_class: argmax(scores, axis=-1)[best]
outputs: [best_score, best_class, best_box]
expect: {launches: 13}

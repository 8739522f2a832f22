name: detection
description: An object detector's most confident boxes, each with its likeliest class, after greedy suppression of those that overlap a better one.
inputs:
  boxes: f32[n, 4]   # left, top, right, bottom
  scores: f32[n, classes]
params:
  threshold: {type: f32, default: 0.5}
  max_overlap: {type: f32, default: 0.45}   # the intersection over the union, for two boxes of one class
  max_boxes: {type: i64, default: 100}
steps:
  confidence: max(scores, axis=-1)
  likeliest: argmax(scores, axis=-1)
  likely: confidence > threshold
  candidate_score, rank: topk(confidence[likely], 1000)
  left: boxes[:, 0]
  top: boxes[:, 1]
  right: boxes[:, 2]
  bottom: boxes[:, 3]
  area: (right - left) * (bottom - top)
  suppress:
    state:
      waiting: flatnonzero(likely)[rank]
    while: len(waiting) > 0 and turn < max_boxes
    steps:
      best: waiting[0]
      width: minimum(right[waiting], right[best]) - maximum(left[waiting], left[best])
      height: minimum(bottom[waiting], bottom[best]) - maximum(top[waiting], top[best])
      shared: maximum(width, 0) * maximum(height, 0)
      overlaps: shared > max_overlap * (area[waiting] + area[best] - shared)
    next:
      waiting: waiting[waiting != best and not (overlaps and likeliest[waiting] == likeliest[best])]
    collect:
      kept: best
  best_score: confidence[suppress.kept]
  best_class: likeliest[suppress.kept]
  best_box: boxes[suppress.kept]
outputs: [best_score, best_class, best_box]
expect: {launches: 12}

name: drawdown
description: The largest fall of a price from its running peak, and the day of it.
inputs:
  price: f32[n]
steps:
  peak: cummax(price)
  drop: 1 - price / peak
  worst: max(drop)
  day: argmax(drop)
outputs: [worst, day]
expect: {launches: 1}

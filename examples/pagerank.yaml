name: pagerank
description: Ranks pages by power iteration, until the ranks settle. A page with no links shares its rank among all.
inputs:
  sources: list<i32> # the pages that link to each page
params:
  damping: {type: f32, default: 0.85}
  tolerance: {type: f32, default: 1e-6}
steps:
  pages: len(sources)
  links: bincount(flatten(sources), pages)
  weight: 1 / f32(maximum(links, 1))
  power:
    state:
      rank: full(pages, 1 / f32(pages))
      change: f32(inf)
    while: change > tolerance
    limit: 1000
    steps:
      share: rank * weight
      stranded: sum(where(links == 0, rank, 0))
      moved: damping * (sum(share[sources], axis=-1) + stranded / pages) + (1 - damping) / pages
    next:
      rank: moved
      change: sum(abs(moved - rank))
  rank: power.rank
  turns: power.turns
outputs: [rank, turns]
expect: {launches: 7}

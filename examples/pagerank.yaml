name: pagerank
description: Ranks pages by power iteration, until the ranks settle. A page with no links shares its rank among all.
inputs:
  sources: list<i32> # the pages that link to each page
params:
  damping: {type: f64, default: 0.85}
  tolerance: {type: f64, default: 1e-9}
steps:
  pages: len(sources)
  links: bincount(flatten(sources), pages)
  power:
    state:
      rank: full(pages, 1 / pages)
      change: inf
    while: change > tolerance
    limit: 1000
    steps:
      share: rank / maximum(links, 1)
      stranded: sum(rank[links == 0])
      moved: damping * (sum(share[sources], axis=-1) + stranded / pages) + (1 - damping) / pages
    next:
      rank: moved
      change: sum(abs(moved - rank))
  rank: power.rank
  turns: power.turns
outputs: [rank, turns]
expect: {launches: 7}

description: The ten orders of one market segment that have the most revenue still to ship.
inputs:
  c_custkey: i64[customers]
  c_mktsegment: str[customers]
  o_orderkey: i64[orders]
  o_custkey: i64[orders]
  o_orderdate: time[orders]
  o_shippriority: i32[orders]
  l_orderkey: i64[lines]
  l_shipdate: time[lines]
  l_extendedprice: f64[lines]
  l_discount: f64[lines]
params:
  segment: {type: str, default: BUILDING}
  today: {type: time, default: 1995-03-15}
steps:
  placed: flatnonzero(o_orderdate < today and isin(o_custkey, c_custkey[c_mktsegment == segment]))
  unshipped: l_shipdate > today
  line, match: join(l_orderkey[unshipped], o_orderkey[placed])
  open: bincount(match, len(placed)) > 0
  total: bincount(match, len(placed), weights=(l_extendedprice * (1 - l_discount))[unshipped][line])[open]
  order: placed[open]
  top: argsort((total, o_orderdate[order]), descending=(True, False))[:10]
  orderkey: o_orderkey[order[top]]
  revenue: total[top]
  orderdate: o_orderdate[order[top]]
  shippriority: o_shippriority[order[top]]
outputs: [orderkey, revenue, orderdate, shippriority]
expect: {launches: 12}

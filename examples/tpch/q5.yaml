description: A year's revenue in each nation of one region, from lines whose customer and supplier are both of that nation.
inputs:
  r_regionkey: i32[regions]
  r_name: str[regions]
  n_nationkey: i32[nations]
  n_regionkey: i32[nations]
  n_name: str[nations]
  c_custkey: i64[customers]
  c_nationkey: i32[customers]
  s_suppkey: i64[suppliers]
  s_nationkey: i32[suppliers]
  o_orderkey: i64[orders]
  o_custkey: i64[orders]
  o_orderdate: time[orders]
  l_orderkey: i64[lines]
  l_suppkey: i64[lines]
  l_extendedprice: f64[lines]
  l_discount: f64[lines]
params:
  region: {type: str, default: ASIA}
  start: {type: time, default: 1994-01-01}
  end: {type: time, default: 1995-01-01}
steps:
  local: flatnonzero(isin(n_regionkey, r_regionkey[r_name == region]))
  customer, home: join(c_nationkey, n_nationkey[local])
  dated: o_orderdate >= start and o_orderdate < end
  order, buyer: join(o_custkey[dated], c_custkey[customer])
  line, match: join(l_orderkey, o_orderkey[dated][order])
  country: local[home[buyer[match]]]
  domestic: isin((l_suppkey[line], n_nationkey[country]), (s_suppkey, s_nationkey))
  seller, amounts: group_by((l_extendedprice * (1 - l_discount))[line][domestic], country[domestic])
  total: sum(amounts, axis=-1)
  rank: argsort(total, descending=True)
  nation: n_name[seller[rank]]
  revenue: total[rank]
outputs: [nation, revenue]

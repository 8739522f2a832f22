description: The share of a month's revenue that came from parts on promotion, in percent.
inputs:
  p_partkey: i64[parts]
  p_type: str[parts]
  l_partkey: i64[lines]
  l_shipdate: time[lines]
  l_extendedprice: f64[lines]
  l_discount: f64[lines]
steps:
  dated: l_shipdate >= "1995-09-01" and l_shipdate < "1995-10-01"
  line, part: join(l_partkey[dated], p_partkey)
  net: (l_extendedprice * (1 - l_discount))[dated][line]
  share: 100 * sum(net[startswith(p_type[part], "PROMO")]) / sum(net)
outputs: [share]

description: What a year would have gained without some discounts on small lines.
inputs:
  l_shipdate: time[lines]
  l_quantity: f64[lines]
  l_extendedprice: f64[lines]
  l_discount: f64[lines]
steps:
  dated: l_shipdate >= "1994-01-01" and l_shipdate < "1995-01-01"
  keep: dated and l_discount >= 0.05 and l_discount <= 0.07 and l_quantity < 24
  revenue: sum((l_extendedprice * l_discount)[keep])
outputs: [revenue]
expect: {launches: 1}

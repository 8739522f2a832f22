name: tpch-q1
description: TPC-H query 1, the pricing summary. Each output has a value for each return flag and line status.
inputs:
  quantity: f64[n]
  price: f64[n]
  discount: f64[n]
  tax: f64[n]
  shipped: i32[n]  # days since 1992-01-01
  returned: u8[n]  # 0, 1 or 2 for the flags A, N and R
  status: u8[n]    # 0 or 1 for F and O
params:
  last_day: {type: i32, default: 2436}
steps:
  keep: shipped <= last_day
  group: (2 * returned + status)[keep]
  discounted: price * (1 - discount)
  count: bincount(group, 6)
  sum_quantity: bincount(group, 6, weights=quantity[keep])
  sum_price: bincount(group, 6, weights=price[keep])
  sum_discounted: bincount(group, 6, weights=discounted[keep])
  sum_charge: bincount(group, 6, weights=(discounted * (1 + tax))[keep])
  mean_quantity: sum_quantity / count
  mean_price: sum_price / count
  mean_discount: bincount(group, 6, weights=discount[keep]) / count
outputs: [sum_quantity, sum_price, sum_discounted, sum_charge, mean_quantity, mean_price, mean_discount, count]
expect: {launches: 1}

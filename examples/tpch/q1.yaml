description: The pricing summary, for each return flag and line status.
inputs:
  l_returnflag: str[lines]
  l_linestatus: str[lines]
  l_shipdate: time[lines]
  l_quantity: f64[lines]
  l_extendedprice: f64[lines]
  l_discount: f64[lines]
  l_tax: f64[lines]
params:
  last_day: {type: time, default: 1998-09-02}
steps:
  keep: l_shipdate <= last_day
  net: l_extendedprice * (1 - l_discount)
  flag, status, quantity, price, discount, discounted, charge: >
    group_by((l_quantity[keep], l_extendedprice[keep], l_discount[keep], net[keep], (net * (1 + l_tax))[keep]),
             (l_returnflag[keep], l_linestatus[keep]))
  sum_quantity: sum(quantity, axis=-1)
  sum_price: sum(price, axis=-1)
  sum_discounted: sum(discounted, axis=-1)
  sum_charge: sum(charge, axis=-1)
  mean_quantity: mean(quantity, axis=-1)
  mean_price: mean(price, axis=-1)
  mean_discount: mean(discount, axis=-1)
  count: lengths(quantity)
outputs: [flag, status, sum_quantity, sum_price, sum_discounted, sum_charge, mean_quantity, mean_price, mean_discount, count]

description: The hundred dearest orders of more than some quantity, with their customers.
inputs:
  c_custkey: i64[customers]
  c_name: str[customers]
  o_orderkey: i64[orders]
  o_custkey: i64[orders]
  o_orderdate: time[orders]
  o_totalprice: f64[orders]
  l_orderkey: i64[lines]
  l_quantity: f64[lines]
params:
  threshold: {type: f64, default: 300}
steps:
  key, quantities: group_by(l_quantity, l_orderkey)
  total: sum(quantities, axis=-1)
  large: total > threshold
  order, match: join(o_orderkey, key[large])
  customer, bought: join(c_custkey, o_custkey[order])
  top: argsort((o_totalprice[order[bought]], o_orderdate[order[bought]]), descending=(True, False))[:100]
  row: order[bought[top]]
  name: c_name[customer[top]]
  custkey: o_custkey[row]
  orderkey: o_orderkey[row]
  orderdate: o_orderdate[row]
  totalprice: o_totalprice[row]
  quantity: total[large][match[bought[top]]]
outputs: [name, custkey, orderkey, orderdate, totalprice, quantity]

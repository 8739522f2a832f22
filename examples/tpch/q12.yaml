description: For two modes of shipping, how many late lines belong to urgent orders, and how many to others.
inputs:
  o_orderkey: i64[orders]
  o_orderpriority: str[orders]
  l_orderkey: i64[lines]
  l_shipmode: str[lines]
  l_shipdate: time[lines]
  l_commitdate: time[lines]
  l_receiptdate: time[lines]
steps:
  dated: l_receiptdate >= "1994-01-01" and l_receiptdate < "1995-01-01"
  late: dated and l_shipdate < l_commitdate and l_commitdate < l_receiptdate
  keep: late and (l_shipmode == "MAIL" or l_shipmode == "SHIP")
  line, order: join(l_orderkey[keep], o_orderkey)
  priority: o_orderpriority[order]
  mode, urgent: group_by(priority == "1-URGENT" or priority == "2-HIGH", l_shipmode[keep][line])
  high: sum(urgent, axis=-1)
  low: lengths(urgent) - high
outputs: [mode, high, low]

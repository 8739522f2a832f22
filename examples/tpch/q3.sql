select l_orderkey as orderkey, sum(l_extendedprice * (1 - l_discount)) as revenue,
  o_orderdate as orderdate, o_shippriority as shippriority
from customer join orders on c_custkey = o_custkey join lineitem on o_orderkey = l_orderkey
where c_mktsegment = 'BUILDING' and o_orderdate < date '1995-03-15' and l_shipdate > date '1995-03-15'
group by all
order by revenue desc, orderdate
limit 10

select c_name as name, c_custkey as custkey, o_orderkey as orderkey, o_orderdate as orderdate, o_totalprice as totalprice, quantity
from (select l_orderkey, sum(l_quantity) as quantity from lineitem group by all having quantity > 300)
  join orders on l_orderkey = o_orderkey join customer on o_custkey = c_custkey
order by totalprice desc, orderdate
limit 100

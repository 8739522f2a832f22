select l_returnflag as flag, l_linestatus as status, sum(l_quantity) as sum_quantity, sum(l_extendedprice) as sum_price,
  sum(l_extendedprice * (1 - l_discount)) as sum_discounted,
  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) as sum_charge,
  avg(l_quantity) as mean_quantity, avg(l_extendedprice) as mean_price, avg(l_discount) as mean_discount, count(*) as count
from lineitem
where l_shipdate <= date '1998-09-02'
group by all
order by flag, status

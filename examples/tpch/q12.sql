select l_shipmode as mode, count(*) filter (o_orderpriority in ('1-URGENT', '2-HIGH')) as high, count(*) - high as low
from orders join lineitem on o_orderkey = l_orderkey
where l_shipmode in ('MAIL', 'SHIP') and l_shipdate < l_commitdate and l_commitdate < l_receiptdate
  and l_receiptdate >= date '1994-01-01' and l_receiptdate < date '1995-01-01'
group by l_shipmode
order by mode

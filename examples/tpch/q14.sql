select 100 * sum(l_extendedprice * (1 - l_discount)) filter (p_type like 'PROMO%')
  / sum(l_extendedprice * (1 - l_discount)) as share
from lineitem join part on l_partkey = p_partkey
where l_shipdate >= date '1995-09-01' and l_shipdate < date '1995-10-01'

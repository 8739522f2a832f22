package main

import (
	"math"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

func pipelineWorkloads() []*workload {
	tableSizes := sizes("2^16 2^20 2^24 2^26")
	return []*workload{{
		name: "filter_scan", sizes: flatSizes, inputs: randomX(elem.F32),
		steps: "result: cumsum(pow(x[x > 0.5], 2))", loop: one(filterScan),
	}, {
		name: "drawdown", sizes: flatSizes, inputs: randomX(elem.F32),
		steps: "result: argmax((cummax(x) - x) / cummax(x))", loop: scalar(drawdown),
	}, {
		name: "stats", sizes: flatSizes, inputs: randomX(elem.F32),
		steps: "total: sum(x); squares: sum(x * x); low: argmin(x); high: argmax(x); above: count_nonzero(x > 0.5)",
		loop:  stats,
	}, {
		name: "split_lines", sizes: flatSizes, inputs: func(s size) []input { return x(text(s.count())) },
		steps: "result: flatnonzero(x == 10 and cumsum(x == 34) % 2 == 0)", loop: one(splitLines),
	}, {
		name: "tpch_q6", sizes: tableSizes, inputs: func(s size) []input { return lineItems(s)[:4] },
		steps: `_keep: shipped >= 731 and shipped < 1096 and discount > 0.045 and discount < 0.075 and quantity < 24;
			revenue: sum((price * discount)[_keep])`,
		loop: tpchQ6,
	}, {
		name: "tpch_q1", sizes: tableSizes, inputs: lineItems,
		steps: `_keep: shipped <= 2436;
			_group: (2 * returned + status)[_keep];
			_discounted: price * (1 - discount);
			sum_quantity: bincount(_group, 4, weights=quantity[_keep]);
			sum_price: bincount(_group, 4, weights=price[_keep]);
			sum_discounted: bincount(_group, 4, weights=_discounted[_keep]);
			sum_charge: bincount(_group, 4, weights=(_discounted * (1 + tax))[_keep]);
			mean_quantity: sum_quantity / count;
			mean_price: sum_price / count;
			mean_discount: bincount(_group, 4, weights=discount[_keep]) / count;
			count: bincount(_group, 4)`,
		loop: tpchQ1,
	}, {
		name: "sessions", sizes: flatSizes,
		inputs: func(s size) []input {
			n := s.count()
			return []input{array("time[n]", below(elem.I64, 20, n).rising(20)), array("spend[n]", random(elem.F32, n))}
		},
		steps: "result: sum(ragged(spend, starts=time - shift(time, 1) > 32), axis=-1)", loop: sessions,
	}, {
		name: "ragged_take", sizes: raggedSizes, inputs: listAndShuffle(1), steps: "result: x[index]", loop: raggedTake,
	}, {
		name: "ragged_take3", sizes: raggedSizes, inputs: listAndShuffle(2), steps: "result: x[index]", loop: raggedTake,
	}, {
		name: "ragged_take4", sizes: raggedSizes, inputs: listAndShuffle(3), steps: "result: x[index]", loop: raggedTake,
	}, {
		name: "prune", sizes: raggedSizes, inputs: randomList,
		steps: "result: x[x > max(x, axis=-1) - 0.25]", loop: prune,
	}, {
		name: "ragged_softmax", sizes: raggedSizes, inputs: randomList,
		steps: "result: softmax(x, axis=-1)", loop: mapListRows(softmax),
	}, {
		name: "spmv", sizes: raggedSizes,
		inputs: func(s size) []input {
			columns, _, width := sparse("columns", s)
			return []input{columns, array("a[entries]", random(elem.F32, s.count())), array("x[width]", random(elem.F32, width))}
		},
		steps: "result: sum(ragged(a, offsets=offsets(columns)) * x[columns], axis=-1)", loop: spmv,
	}, {
		name: "frontier", sizes: raggedSizes,
		inputs: func(s size) []input {
			edges, rows, width := sparse("edges", s)
			return []input{edges, array("front[k]", shuffled(max(1, rows/10), rows)), array("visited[width]", random(elem.Bool, width))}
		},
		steps: "_next: flatten(edges[front]); result: _next[not visited[_next]]", loop: frontier, reads: frontierReads,
	}}
}

// lineItems returns TPC-H's table of that name, with dates in days from the start of 1992.
func lineItems(s size) []input {
	n := s.count()
	return []input{
		array("shipped[n]", steps(elem.I32, 1, 1, 2526, n)),
		array("quantity[n]", steps(elem.F64, 1, 1, 50, n)),
		array("price[n]", steps(elem.F64, 901, 0.01, 10_404_901, n)),
		array("discount[n]", steps(elem.F64, 0, 0.01, 11, n)),
		array("tax[n]", steps(elem.F64, 0, 0.01, 9, n)),
		array("returned[n]", below(elem.U8, 2, n)),
		array("status[n]", below(elem.U8, 2, n)),
	}
}

// listAndShuffle makes a list whose innermost rows are as the size says, and a permutation of its
// outermost rows. Each further level groups 0 to 8 rows.
func listAndShuffle(depth int) func(size) []input {
	return func(s size) []input {
		levels := []recipe{rowsOf(s)}
		for len(levels) < depth {
			levels = slices.Insert(levels, 0, offsets("even", levels[0].rows(), 8, filledRows))
		}
		rows := levels[0].rows()
		return []input{list("x", random(elem.F32, s.count()), levels...), array("index[k]", shuffled(rows, rows))}
	}
}

// sparse returns the columns of a square matrix's entries. One giant row is as wide as it is long.
func sparse(name string, s size) (columns input, rows, width int) {
	level := rowsOf(s)
	rows, width = level.rows(), level.rows()
	if s.rows == "giant" {
		width = s.count()
	}
	return list(name, below(elem.I32, width, s.count()), level), rows, width
}

func filterScan(x []float32) (out []float32) {
	total := 0.0
	for _, v := range x {
		if v > 0.5 {
			total += float64(v * v)
			out = append(out, float32(total))
		}
	}
	return out
}

func drawdown(x []float32) int64 {
	at, peak, deepest := 0, x[0], float32(0)
	for i, v := range x {
		if v > peak {
			peak = v
		}
		if drop := (peak - v) / peak; drop > deepest {
			at, deepest = i, drop
		}
	}
	return int64(at)
}

func stats(in arrays) arrays {
	x := slice[float32](in, 0)
	var total, squares float64
	var low, high, above int64
	for i, v := range x {
		total += float64(v)
		squares += float64(v * v)
		if v < x[low] {
			low = int64(i)
		}
		if v > x[high] {
			high = int64(i)
		}
		if v > 0.5 {
			above++
		}
	}
	return arrays{
		exec.ScalarOf(float32(total)), exec.ScalarOf(float32(squares)),
		exec.ScalarOf(low), exec.ScalarOf(high), exec.ScalarOf(above),
	}
}

func splitLines(text []byte) (out []int64) {
	quoted := false
	for i, letter := range text {
		if letter == '"' {
			quoted = !quoted
		} else if letter == '\n' && !quoted {
			out = append(out, int64(i))
		}
	}
	return out
}

func tpchQ6(in arrays) arrays {
	quantity, price, discount := slice[float64](in, 1), slice[float64](in, 2), slice[float64](in, 3)
	revenue := 0.0
	for i, shipped := range slice[int32](in, 0) {
		if shipped >= 731 && shipped < 1096 && discount[i] > 0.045 && discount[i] < 0.075 && quantity[i] < 24 {
			revenue += price[i] * discount[i]
		}
	}
	return arrays{exec.ScalarOf(revenue)}
}

func tpchQ1(in arrays) arrays {
	quantity, price, discount, tax := slice[float64](in, 1), slice[float64](in, 2), slice[float64](in, 3), slice[float64](in, 4)
	returned, status := slice[uint8](in, 5), slice[uint8](in, 6)
	var quantities, prices, discounted, charges, discounts [4]float64
	var counts [4]int64
	for i, shipped := range slice[int32](in, 0) {
		if shipped > 2436 {
			continue
		}
		group, net := 2*returned[i]+status[i], price[i]*(1-discount[i])
		quantities[group] += quantity[i]
		prices[group] += price[i]
		discounted[group] += net
		charges[group] += net * (1 + tax[i])
		discounts[group] += discount[i]
		counts[group]++
	}
	means := func(sums [4]float64) exec.Array {
		for group, count := range counts {
			sums[group] /= float64(count)
		}
		return exec.ArrayOf(sums[:])
	}
	return arrays{
		exec.ArrayOf(quantities[:]), exec.ArrayOf(prices[:]), exec.ArrayOf(discounted[:]), exec.ArrayOf(charges[:]),
		means(quantities), means(prices), means(discounts), exec.ArrayOf(counts[:]),
	}
}

func sessions(in arrays) arrays {
	times, spend := slice[int64](in, 0), slice[float32](in, 1)
	var out []float32
	total := 0.0
	for i, v := range spend {
		if i > 0 && times[i]-times[i-1] > 32 {
			out, total = append(out, float32(total)), 0
		}
		total += float64(v)
	}
	return arrays{exec.ArrayOf(append(out, float32(total)))}
}

func raggedTake(in arrays) arrays {
	depth := len(in) - 2
	values, index := slice[float32](in, depth), slice[int32](in, depth+1)
	var levels [][]int32
	for level := range depth {
		offsets := slice[int32](in, level)
		taken := make([]int32, len(index)+1)
		inner := make([]int32, 0, offsets[len(offsets)-1])
		for i, row := range index {
			for at := offsets[row]; at < offsets[row+1]; at++ {
				inner = append(inner, at)
			}
			taken[i+1] = int32(len(inner))
		}
		levels, index = append(levels, taken), inner
	}
	out := make([]float32, len(index))
	for i, at := range index {
		out[i] = values[at]
	}
	return arrays{exec.ListOf(out, levels...)}
}

func prune(in arrays) arrays {
	offsets, x := slice[int32](in, 0), slice[float32](in, 1)
	var out []float32
	kept := make([]int32, len(offsets))
	for i, end := range offsets[1:] {
		if row := x[offsets[i]:end]; len(row) > 0 {
			limit := slices.Max(row) - 0.25
			for _, v := range row {
				if v > limit {
					out = append(out, v)
				}
			}
		}
		kept[i+1] = int32(len(out))
	}
	return arrays{exec.ListOf(out, kept)}
}

func softmax(out, row []float32) {
	top := slices.Max(row)
	for i, v := range row {
		out[i] = float32(math.Exp(float64(v - top)))
	}
	total := sum(out)
	for i := range out {
		out[i] /= total
	}
}

func spmv(in arrays) arrays {
	offsets, columns, a, x := slice[int32](in, 0), slice[int32](in, 1), slice[float32](in, 2), slice[float32](in, 3)
	out := make([]float32, len(offsets)-1)
	for row := range out {
		total := 0.0
		for at := offsets[row]; at < offsets[row+1]; at++ {
			total += float64(a[at] * x[columns[at]])
		}
		out[row] = float32(total)
	}
	return arrays{exec.ArrayOf(out)}
}

func frontier(in arrays) arrays {
	offsets, edges, visited := slice[int32](in, 0), slice[int32](in, 1), slice[bool](in, 3)
	var out []int32
	for _, vertex := range slice[int32](in, 2) {
		for _, next := range edges[offsets[vertex]:offsets[vertex+1]] {
			if !visited[next] {
				out = append(out, next)
			}
		}
	}
	return arrays{exec.ArrayOf(out)}
}

// frontierReads counts the frontier, its own offsets and edges, and a flag for each of those edges.
func frontierReads(in arrays) int {
	offsets, front := slice[int32](in, 0), slice[int32](in, 2)
	edges := 0
	for _, vertex := range front {
		edges += int(offsets[vertex+1] - offsets[vertex])
	}
	return 12*len(front) + 4*edges + min(edges, in[3].Values.Len())
}

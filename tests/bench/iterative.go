package main

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

// The settings of the iterative jobs, which peers/python/torch_loops.py repeats.
const (
	rankTurns      = 20
	beamWidth      = 32
	successors     = 8
	maxOverlap     = 0.25
	rmatEdgeFactor = 30
)

// iterativeWorkloads are the jobs that loop.
func iterativeWorkloads() []*workload {
	return withPeers([]*workload{{
		name: "small_turns", sizes: sizes("2^8"), inputs: func(s size) []input { return []input{array("x[n]", random(elem.I32, s.count()))} },
		steps: `_l: {state: {x: x}, while: turn < 1000, next: {x: x * 5 + 1}}; result: _l.x`, loop: one(smallTurns),
	}, {
		name: "bfs_grid", sizes: sizes("1024x1024"), inputs: func(s size) []input { return []input{gridEdges(s)} }, loop: breadthFirst,
		steps: `_first: where(iota(len(edges)) == 0, i32(0), -1);
			_l: {state: {depth: _first, finder: _first, frontier: "i32([0])"}, while: len(frontier) > 0, steps: {
				seen: "flatten(edges[frontier])", fresh: "seen[depth[seen] < 0]", edge: "i32(iota(len(fresh)))", last: "scatter(finder, fresh, edge, op='max')"},
				next: {depth: "scatter(depth, fresh, turn + 1)", finder: last, frontier: "fresh[last[fresh] == edge]"}};
			depth: _l.depth`,
	}, {
		name: "bfs_grid_unique", sizes: sizes("1024x1024"), inputs: func(s size) []input { return []input{gridEdges(s)} }, loop: breadthFirst,
		steps: `_l: {state: {depth: "where(iota(len(edges)) == 0, i32(0), -1)", frontier: "i32([0])"}, while: len(frontier) > 0,
				steps: {seen: "flatten(edges[frontier])", fresh: "unique(seen[depth[seen] < 0])"}, next: {depth: "scatter(depth, fresh, turn + 1)", frontier: fresh}};
			depth: _l.depth`,
	}, {
		name: "bfs_rmat", sizes: sizes("2^20"), inputs: func(s size) []input { return []input{rmatEdges(s)} }, loop: breadthFirst,
		steps: `_l: {state: {depth: "where(iota(len(edges)) == 0, i32(0), -1)", frontier: "[0]"}, while: len(frontier) > 0,
				steps: {seen: "flatten(edges[frontier])", deeper: "scatter(depth, seen[depth[seen] < 0], turn + 1)"}, next: {depth: deeper, frontier: flatnonzero(deeper == turn + 1)}};
			depth: _l.depth`,
	}, {
		name: "pagerank", sizes: sizes("2^12 2^20"), inputs: func(s size) []input { return []input{rmatEdges(s)} }, loop: pageRank,
		steps: `_pages: len(edges); _links: f32(maximum(bincount(flatten(edges), _pages), 1));
			_l: {state: {rank: "full(_pages, f32(1 / _pages))"}, while: turn < 20, next: {rank: "0.85 * sum((rank / _links)[edges], axis=-1) + 0.15 / _pages"}};
			rank: _l.rank`,
	}, {
		name: "shortest_paths", sizes: sizes("2^12 2^20"), loop: bellmanFord,
		inputs: func(s size) []input {
			edges := rmatEdges(s)
			return []input{edges, array("weights[m]", steps(elem.I32, 1, 1, 255, edges.recipes[1].count()))}
		},
		steps: `_weights: ragged(weights, offsets=offsets(edges));
			_l: {state: {distance: "where(iota(len(edges)) == 0, i32(0), 1 << 30)", nearer: "[0]"}, while: len(nearer) > 0,
				steps: {best: "scatter(distance, flatten(edges[nearer]), flatten(_weights[nearer] + distance[nearer]), op='min')"},
				next: {distance: best, nearer: flatnonzero(best < distance)}};
			distance: _l.distance`,
	}, {
		name: "viterbi_beam", sizes: sizes("500x1024 500x65536"), loop: viterbiBeam,
		inputs: func(s size) []input {
			states := s.shape[1]
			return []input{array("logp[frames, states]", random(elem.F32, s.shape...)), array("arcs[states, 8]", below(elem.I32, states, states, successors))}
		},
		steps: `_l: {for: {frame: logp}, state: {score: "full(32, f32(0))", at: i32(iota(32)), stamps: "full(states, i32(0))"},
				steps: {to: "flatten(arcs[at])", stamp: "i32(256 * (turn + 1) - iota(256))", stamped: "scatter(stamps, to, stamp, op='max')",
					"best, pick": "topk(where(stamped[to] == stamp, repeat(score, 8) + frame[to], -inf), 32)"},
				next: {score: best, at: "to[pick]", stamps: stamped}};
			score: _l.score`,
	}, {
		name: "suppress_boxes", sizes: sizes("1000x4 20000x4"), loop: suppressBoxes,
		inputs: func(s size) []input {
			n := s.shape[0]
			return []input{array("corner[2, n]", below(elem.F32, 400, 2, n)), array("side[2, n]", steps(elem.F32, 20, 1, 80, 2, n)), array("score[n]", steps(elem.F32, 1, 1, 1<<23, n))}
		},
		steps: `_x: corner[0]; _y: corner[1]; _right: _x + side[0]; _bottom: _y + side[1]; _area: side[0] * side[1];
			_l: {state: {score: score, best: argmax(score), top: max(score)}, while: top > 0, collect: {kept: best}, steps: {
				wide: "maximum(minimum(_right, _right[best]) - maximum(_x, _x[best]), 0)", high: "maximum(minimum(_bottom, _bottom[best]) - maximum(_y, _y[best]), 0)",
				left: "where(wide * high > 0.25 * (_area + _area[best] - wide * high), 0, score)"}, next: {score: left, best: argmax(left), top: max(left)}};
			kept: _l.kept`,
	}}, "torch")
}

// gridEdges joins each vertex of a grid to its four neighbours, or at the border to itself.
func gridEdges(s size) input {
	n := s.count()
	targets := recipe{kind: "grid", typ: elem.I32, shape: []int{4 * n}, p: [4]float64{float64(s.shape[0]), float64(s.shape[1])}}
	return list("edges", targets, below(elem.I32, 1, n+1).rising(4))
}

func (r *recipe) gridNeighbour(i int) int32 {
	rows, cols := int(r.p[0]), int(r.p[1])
	row, col := i/4/cols+[4]int{-1, 0, 0, 1}[i%4], i/4%cols+[4]int{0, -1, 1, 0}[i%4]
	return int32(min(max(row, 0), rows-1)*cols + min(max(col, 0), cols-1))
}

// An R-MAT graph has Graph500's chances of 0.57, 0.19, 0.19 and 0.05. Each bit of an edge's source is then 0 with the
// chance rmatLow, and the same bit of its target is 1 with a chance, in 2400ths, that depends on that.
const rmatLow = 0.76

var rmatHigh = [2]int{600, 500}

// rmatEdges spreads the edges evenly over the distribution of sources, so that they come in order.
func rmatEdges(s size) input {
	scale := bits.Len(uint(s.count() - 1))
	p := [4]float64{float64(scale), rmatEdgeFactor * float64(s.count())}
	return list("edges", recipe{kind: "rmat", typ: elem.I32, shape: []int{int(p[1])}, p: p}, recipe{kind: "rmat_rows", typ: elem.I32, shape: []int{1<<scale + 1}, p: p})
}

// rmatOffset returns the number of edges whose source is below v.
func (r *recipe) rmatOffset(v int) int32 {
	share := 0.0
	for bit := range int(r.p[0]) {
		if v>>bit&1 == 0 {
			share *= rmatLow
		} else {
			share = rmatLow + float64(share*(1-rmatLow))
		}
	}
	return int32(math.Round(max(share, float64(v>>int(r.p[0]))) * r.p[1]))
}

func (r *recipe) rmatTarget(i int) (target int32) {
	share := (float64(i) + 0.5) / r.p[1]
	for bit := range int(r.p[0]) {
		source := 0
		if share < rmatLow {
			share /= rmatLow
		} else {
			share, source = (share-rmatLow)/(1-rmatLow), 1
		}
		if target *= 2; pick(r.seed, 32*i+bit, 2400) < rmatHigh[source] {
			target++
		}
	}
	return target
}

func smallTurns(x []int32) []int32 {
	x = slices.Clone(x)
	for range 1000 {
		for i := range x {
			x[i] = 5*x[i] + 1
		}
	}
	return x
}

func breadthFirst(in arrays) arrays {
	offsets, targets := slice[int32](in, 0), slice[int32](in, 1)
	depth, queue := slices.Repeat([]int32{-1}, len(offsets)-1), make([]int32, 1, len(offsets))
	depth[0] = 0
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		for _, next := range targets[offsets[v]:offsets[v+1]] {
			if depth[next] < 0 {
				depth[next], queue = depth[v]+1, append(queue, next)
			}
		}
	}
	return arrays{exec.ArrayOf(depth)}
}

func pageRank(in arrays) arrays {
	offsets, sources := slice[int32](in, 0), slice[int32](in, 1)
	n := len(offsets) - 1
	links, share, rank := make([]float32, n), make([]float32, n), slices.Repeat([]float32{1 / float32(n)}, n)
	for _, v := range sources {
		links[v]++
	}
	for range rankTurns {
		for v := range share {
			share[v] = rank[v] / max(links[v], 1)
		}
		for v := range rank {
			sum := 0.0
			for _, source := range sources[offsets[v]:offsets[v+1]] {
				sum += float64(share[source])
			}
			rank[v] = 0.85*float32(sum) + 0.15/float32(n)
		}
	}
	return arrays{exec.ArrayOf(rank)}
}

// bellmanFord keeps a queue of the vertices that have come nearer.
func bellmanFord(in arrays) arrays {
	offsets, targets, weights := slice[int32](in, 0), slice[int32](in, 1), slice[int32](in, 2)
	distance, queued := slices.Repeat([]int32{1 << 30}, len(offsets)-1), make([]bool, len(offsets)-1)
	distance[0] = 0
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		queued[v] = false
		for edge := offsets[v]; edge < offsets[v+1]; edge++ {
			if to, offered := targets[edge], distance[v]+weights[edge]; offered < distance[to] {
				if distance[to] = offered; !queued[to] {
					queued[to], queue = true, append(queue, to)
				}
			}
		}
	}
	return arrays{exec.ArrayOf(distance)}
}

// viterbiBeam keeps the best path into each state, and the best of those. The beam is in order, so the first path is the best.
func viterbiBeam(in arrays) arrays {
	type token struct {
		score float32
		state int32
	}
	logp, arcs, states := slice[float32](in, 0), slice[int32](in, 1), in[0].Shape[1]
	beam, next, reached := make([]token, beamWidth), []token{}, make([]int, states)
	for i := range beam {
		beam[i].state = int32(i)
	}
	for frame := range in[0].Shape[0] {
		next = next[:0]
		for _, from := range beam {
			for _, to := range arcs[successors*from.state:][:successors] {
				if reached[to] <= frame {
					reached[to], next = frame+1, append(next, token{from.score + logp[frame*states+int(to)], to})
				}
			}
		}
		slices.SortStableFunc(next, func(a, b token) int { return cmp.Compare(b.score, a.score) })
		copy(beam, next)
	}
	scores := make([]float32, beamWidth)
	for i, t := range beam {
		scores[i] = t.score
	}
	return arrays{exec.ArrayOf(scores)}
}

// suppressBoxes goes through the boxes from the best, and keeps each that overlaps none that it has kept.
func suppressBoxes(in arrays) arrays {
	corner, side, score := slice[float32](in, 0), slice[float32](in, 1), slice[float32](in, 2)
	n, order, kept := int64(len(score)), make([]int64, len(score)), []int64{}
	for i := range order {
		order[i] = int64(i)
	}
	slices.SortStableFunc(order, func(a, b int64) int { return cmp.Compare(score[b], score[a]) })
	span := func(a, b int64) float32 {
		return max(min(corner[a]+side[a], corner[b]+side[b])-max(corner[a], corner[b]), 0)
	}
	for _, a := range order {
		overlaps := func(b int64) bool {
			shared := span(a, b) * span(n+a, n+b)
			return shared > maxOverlap*(side[a]*side[n+a]+side[b]*side[n+b]-shared)
		}
		if !slices.ContainsFunc(kept, overlaps) {
			kept = append(kept, a)
		}
	}
	return arrays{exec.ArrayOf(kept)}
}

package main

import (
	"strings"

	"github.com/weft/weft/internal/elem"
)

// inRows writes out each @ in steps as the options of a reduction that is broadcast back over its row.
func inRows(steps string) string { return strings.ReplaceAll(steps, "@", ", axis=-1, keepdims=True") }

// matrixAnd returns the inputs x[rows, cols] of type t, and those of the named others: a weight and a bias for
// each column, a label and a draw for each row.
func matrixAnd(t elem.Type, others ...string) func(size) []input {
	return func(s size) []input {
		rows, cols := s.shape[0], s.shape[1]
		all := map[string]input{
			"weight": array("weight[cols]", random(t, cols)), "bias": array("bias[cols]", random(t, cols)),
			"label": array("label[rows]", below(elem.I64, cols, rows)), "draw": array("draw[rows]", random(t, rows)),
		}
		inputs := []input{array("x[rows, cols]", random(t, rows, cols))}
		for _, name := range others {
			inputs = append(inputs, all[name])
		}
		return inputs
	}
}

func jobWorkloads() []*workload {
	matrix := matrixAnd(elem.F32)
	return withPeers([]*workload{{
		name: "softmax", sizes: sizes("1048576x64 65536x1024 32x128256"), inputs: matrix, steps: "result: softmax(x, axis=-1)",
	}, {
		name: "layer_norm", sizes: sizes("16384x4096"), inputs: matrixAnd(elem.F32, "weight", "bias"), slack: 1e-4,
		steps: inRows("result: (x - mean(x@)) / sqrt(var(x@) + 1e-5) * weight + bias"),
	}, {
		name: "cross_entropy", sizes: sizes("2048x32000"), inputs: matrixAnd(elem.F32, "label"),
		steps: "result: logsumexp(x, axis=-1) - flatten(take_along_axis(x, reshape(label, (-1, 1))))",
	}, {
		name: "top8", sizes: sizes("16384x256"), inputs: matrix, steps: "values, columns: topk(x, 8)",
	}, {
		name: "top10", sizes: sizes("10000x4096"), inputs: matrix, steps: "values, columns: topk(x, 10)",
	}, {
		name: "top50", sizes: sizes("1x128256 64x128256"), inputs: matrix, steps: "values, columns: topk(x, 50)",
	}, {
		name: "sample_token", sizes: sizes("64x128256"), inputs: matrixAnd(elem.F32, "draw"),
		steps: inRows(`_logits, _tokens: topk(x, 50);
			_chance: softmax(_logits, axis=-1);
			_before: cumsum(_chance, axis=-1, exclusive=True);
			_point: reshape(draw, (-1, 1)) * sum(where(_before < 0.89, _chance, 0)@);
			result: flatten(take_along_axis(_tokens, count_nonzero(_before <= _point@) - 1))`),
	}, {
		name: "argsort_rows", sizes: sizes("32768x1000 4096x4096"), inputs: matrix, steps: "result: argsort(x)",
	}, {
		name: "median", sizes: sizes("2^26"), inputs: randomX(elem.F32), steps: "result: median(x)",
	}, {
		name: "nearest", sizes: sizes("262144x64"),
		// Small whole numbers make every distance exact, so that all agree on the nearest.
		inputs: func(s size) []input {
			return []input{array("x[n, d]", below(elem.F32, 16, s.shape...)), array("centroids[k, d]", below(elem.F32, 16, 256, s.shape[1]))}
		},
		steps: `_gap: reshape(x, (n, 1, d)) - centroids; result: argmin(sum(_gap * _gap, axis=-1), axis=-1)`,
	}}, "cub", "torch", "torch_compiled")
}

// chainWorkloads are chains of steps within rows, each at widths from 2 to 2^20 with about 2^24 elements.
func chainWorkloads() (all []*workload) {
	widths := sizes("8388608x2 2396745x7 508400x33 131072x128 16794x999 4095x4097 512x32768 167x100003 16x1048576")
	for _, c := range []struct {
		name, steps string
		inputs      func(size) []input
	}{
		{"rms_norm", "x / sqrt(mean(x * x@) + 1e-6) * weight", matrixAnd(elem.F32, "weight")},
		{"min_max", "(x - min(x@)) / (max(x@) - min(x@) + 1e-6)", matrixAnd(elem.F32)},
		{"log_softmax", "log_softmax(x * 8, axis=-1)", matrixAnd(elem.F32)},
		{"entropy", "-sum(softmax(x, axis=-1) * log_softmax(x, axis=-1), axis=-1)", matrixAnd(elem.F32)},
		{"quantise", "i8(floor(x * 127 / (max(abs(x)@) + 1e-6)))", matrixAnd(elem.F32)},
		{"cdf", "cumsum(x, axis=-1) / (sum(x@) + 1e-6)", matrixAnd(elem.F32)},
		{"below_peaks", "minimum(cummax(x, axis=-1), cummax(x, axis=-1, reverse=True)) - x", matrixAnd(elem.F32)},
		{"near_best", "count_nonzero(x > max(x@) - 0.25, axis=-1)", matrixAnd(elem.F32)},
		{"deviation", "mean(abs(x - mean(x@)), axis=-1)", matrixAnd(elem.F64)},
		{"byte_range", "max(x@) - x", matrixAnd(elem.U8)},
	} {
		all = append(all, &workload{name: "chain_" + c.name, sizes: widths, inputs: c.inputs, steps: inRows("result: " + c.steps), slack: 1e-5})
	}
	return withTorch(all)
}

func withTorch(all []*workload) []*workload { return withPeers(all, "torch", "torch_compiled") }

func withPeers(all []*workload, peers ...string) []*workload {
	for _, w := range all {
		w.peers = append(w.peers, peers...)
	}
	return all
}

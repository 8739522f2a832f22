package main

import "github.com/weft/weft/internal/elem"

var applicationsA = []application{
	// Signals
	{"fir", "8000009x33", "result: sum(windows(x, taps) * h, axis=-1)",
		func(n, taps int) []input { return []input{uniform("x[n]", n+taps), uniform("h[taps]", taps)} }},
	{"peaks", "30000001x1", "_mid: x[1:-1]; result: flatnonzero(_mid > x[:-2] and _mid > x[2:] and _mid > max(x) * 0.99)",
		func(n, _ int) []input { return []input{uniform("x[n]", n)} }},
	{"density", "100003x1001", "_z: (grid[:, None] - x) / 0.1; result: mean(exp(-0.5 * _z * _z), axis=-1)",
		func(n, m int) []input { return []input{uniform("x[n]", n), uniform("grid[m]", m)} }},
	{"robust_spread", "100003x301", inRows("result: median(abs(x - median(x@)), axis=-1)"), oneMatrix},

	// Images
	{"gradient", "4003x6001", `_f: f32(image); _gx: _f[1:-1, 2:] - _f[1:-1, :-2]; _gy: _f[2:, 1:-1] - _f[:-2, 1:-1];
		result: u8(minimum(sqrt(_gx * _gx + _gy * _gy), 255))`, greyImage},
	{"luma", "4003x6001", "result: u8(sum(i32(image) * i32([77, 150, 29]), axis=-1) >> 8)",
		func(h, w int) []input { return []input{octets("image[h, w, 3]", h, w, 3)} }},
	{"integral_image", "2003x3001", "result: cumsum(cumsum(image, axis=0, dtype=i32), axis=1, dtype=i32)", greyImage},
	{"equalise", "4003x6001", "_below: cumsum(bincount(flatten(image), 256)); result: u8(_below * 255 // _below[-1])[image]", greyImage},
	{"max_pool", "2231x2233", "result: max(reshape(x, (rows // 2, 2, cols // 2, 2)), axis=(1, 3))",
		func(rows, cols int) []input { return oneMatrix(2*rows, 2*cols) }},
	{"to_planes", "61x49729", "result: f32(transpose(images, axes=(0, 2, 1))) * 0.0078125 - 1",
		func(b, p int) []input { return []input{octets("images[b, p, 3]", b, p, 3)} }},
	{"batch_norm", "61x3137", "result: (x - mean(x, axis=(0, 2), keepdims=True)) / sqrt(var(x, axis=(0, 2), keepdims=True) + 1e-5)",
		func(b, p int) []input { return []input{uniform("x[b, channels, p]", b, 96, p)} }},
	{"best_overlap", "100003x301", `_side: maximum(minimum(a[:, None, :2] + a[:, None, 2:], b[:, :2] + b[:, 2:]) - maximum(a[:, None, :2], b[:, :2]), 0);
		_both: prod(_side, axis=-1);
		result: max(_both / (prod(a[:, 2:], axis=-1)[:, None] + prod(b[:, 2:], axis=-1) - _both + 1e-6), axis=-1)`,
		func(n, m int) []input { return []input{uniform("a[n, 4]", n, 4), uniform("b[m, 4]", m, 4)} }},

	// Finance
	{"sharpe", "2521x5003", "_gain: price[1:] / price[:-1] - 1; result: mean(_gain, axis=0) / std(_gain, axis=0)",
		func(days, assets int) []input { return []input{prices("price[days, assets]", elem.F64, days, assets)} }},
	{"asian_option", "200003x252", "_path: exp(cumsum(0.02 * x - 0.01, axis=-1)); result: mean(maximum(mean(_path, axis=-1) - 1, 0))", oneMatrix},
	{"shortfall", "100003x501", "_gain: sum(x * weight, axis=-1); result: mean(_gain[_gain <= quantile(_gain, 0.05)])", matrixWith("weight")},
	{"covariance", "100003x37", "_z: x - mean(x, axis=0); result: sum(_z[:, :, None] * _z[:, None, :], axis=0) / rows", oneMatrix},

	// Recommendation
	{"embedding_bag", "16001x20", "result: mean(table[ids], axis=1)", func(bags, each int) []input {
		items := 61 * bags
		return []input{uniform("table[items, d]", items, 96), array("ids[bags, each]", below(elem.I64, items, bags, each))}
	}},
	{"most_similar", "1000003x96", "result, _at: topk(sum(x * query, axis=-1) / sqrt(sum(x * x, axis=-1)), 20)",
		func(rows, cols int) []input { return append(oneMatrix(rows, cols), uniform("query[cols]", cols)) }},
	{"ndcg", "50001x301", `_scores, _at: topk(x, 10); _ideal, _best: topk(y, 10); _discount: 1 / log2(f32(iota(10)) + 2);
		result: mean(sum(take_along_axis(y, _at) * _discount, axis=-1) / sum(_ideal * _discount, axis=-1))`, twoMatrices},
	{"confusion", "2000003x21", "result: bincount(label * cols + argmax(x, axis=-1), cols * cols)", matrixWith("label")},

	// Graphs, genomes, physics and rendering
	{"message_passing", "170001x64", `result: scatter(x, target, x[source], op="add")`, func(vertices, d int) []input {
		ends := below(elem.I64, vertices, 7*vertices)
		return append(oneMatrix(vertices, d), array("source[edges]", ends), array("target[edges]", ends))
	}},
	{"kmers", "30000017x8", "result: bincount(sum(windows(i64(bases & 3), 8) << 2 * iota(8), axis=-1), 65536)",
		func(n, _ int) []input { return []input{octets("bases[n]", n)} }},
	{"gc_content", "1000003x151", "result: mean((bases & 3) == 1 or (bases & 3) == 2, axis=-1)[min(quality, axis=-1) > 0]",
		func(n, w int) []input { return []input{octets("bases[n, w]", n, w), octets("quality[n, w]", n, w)} }},
	{"gravity", "8191x3", `_gap: x - x[:, None, :]; _r2: sum(_gap * _gap, axis=-1, keepdims=True) + 0.01;
		result: sum(_gap / (_r2 * sqrt(_r2)), axis=1) / n`, func(n, _ int) []input { return []input{uniform("x[n, 3]", n, 3)} }},
	{"volume_rendering", "100003x96", `_alpha: 1 - exp(-0.1 * x); _weight: _alpha * cumprod(1 - _alpha, axis=-1, exclusive=True);
		result: sum(_weight[:, :, None] * colour, axis=1)`,
		func(rays, n int) []input {
			return append(oneMatrix(rays, n), uniform("colour[rows, cols, 3]", rays, n, 3))
		}},

	// Language models
	{"rotary", "8191x32", `_a: x[:, :, :64]; _b: x[:, :, 64:]; _cos: cos(angle)[:, None, :]; _sin: sin(angle)[:, None, :];
		result: concat(_a * _cos - _b * _sin, _a * _sin + _b * _cos, axis=-1)`,
		func(t, heads int) []input {
			return []input{uniform("x[t, heads, 128]", t, heads, 128), uniform("angle[t, 64]", t, 64)}
		}},
	{"swiglu", "2051x22016", "_gate: x[:, :cols // 2]; result: _gate / (1 + exp(-_gate)) * x[:, cols // 2:]", oneMatrix},
	{"causal_softmax", "31x1023", "result: softmax(where(iota(t)[:, None] >= iota(t), x * 0.125, -inf), axis=-1)",
		func(heads, t int) []input { return []input{uniform("x[heads, t, t]", heads, t, t)} }},
	{"route_tokens", "262147x64", inRows(`_chance, _expert: topk(softmax(x, axis=-1), 2);
		result: _chance / sum(_chance@)`), oneMatrix},
	{"distil", "511x50257", "result: mean(sum(softmax(x, axis=-1) * (log_softmax(x, axis=-1) - log_softmax(y, axis=-1)), axis=-1))", twoMatrices},
}

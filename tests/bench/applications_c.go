package main

import "github.com/weft/weft/internal/elem"

var applicationsC = []application{
	// Signals
	{"pre_emphasis", "26460017x1", "result: concat(x[:1], x[1:] - 0.97 * x[:-1])", func(n, _ int) []input { return []input{centred("x[n]", n)} }},
	{"downmix", "26460017x2", "_mono: mean(f32(x), axis=-1); result: _mono / max(abs(_mono))",
		func(n, _ int) []input { return []input{array("x[n, 2]", random(elem.I16, n, 2))} }},
	{"cepstral_norm", "127x1501", "result: (x - mean(x, axis=1, keepdims=True)) / (std(x, axis=1, keepdims=True) + 1e-5)",
		func(b, t int) []input { return []input{uniform("x[b, t, mels]", b, t, 80)} }},
	{"peak_hold", "23x600011", "result: max(windows(abs(x), 31), axis=-1)",
		func(channels, n int) []input { return []input{centred("x[channels, n]", channels, n+30)} }},
	{"demodulate", "15000017x2", "level: hypot(iq[:, 0], iq[:, 1]); phase: arctan2(iq[:, 1], iq[:, 0])",
		func(n, _ int) []input { return []input{centred("iq[n, 2]", n, 2)} }},

	// Images
	{"standardise", "127x50177", "result: (f32(images) / 255 - centre) / spread", func(b, p int) []input {
		return []input{octets("images[b, p, 3]", b, p, 3), uniform("centre[3]", 3), prices("spread[3]", elem.F32, 3)}
	}},
	{"diffuse", "4099x4099", "_mid: x[1:-1, 1:-1]; result: _mid + 0.2 * (x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2] - 4 * _mid)", oneMatrix},
	{"signal_to_noise", "29x2073601", "_error: f32(a) - f32(b); result: 10 * log10(65025 / mean(_error * _error, axis=-1))",
		func(frames, p int) []input {
			return []input{octets("a[frames, p]", frames, p), octets("b[frames, p]", frames, p)}
		}},
	{"ink_profile", "7017x4961", "_ink: image < 100; across: count_nonzero(_ink, axis=0); down: count_nonzero(_ink, axis=1)", greyImage},
	{"double", "2161x3841", "result: repeat(repeat(image, 2, axis=0), 2, axis=1)", greyImage},
	{"group_norm", "15x4099", inRows(`_groups: reshape(x, (b, 32, -1));
		result: reshape((_groups - mean(_groups@)) / sqrt(var(_groups@) + 1e-5), (b, 320, p)) * gain[:, None]`),
		func(b, p int) []input { return []input{uniform("x[b, 320, p]", b, 320, p), uniform("gain[320]", 320)} }},

	// Finance
	{"beta", "2521x6007", "_market: market - mean(market); result: sum((x - mean(x, axis=0)) * _market[:, None], axis=0) / sum(_market * _market)",
		func(days, assets int) []input { return append(oneMatrix(days, assets), uniform("market[rows]", days)) }},
	{"candles", "300007x60", "open: price[:, 0]; high: max(price, axis=-1); low: min(price, axis=-1); close: price[:, -1]",
		func(bars, ticks int) []input { return []input{prices("price[bars, ticks]", elem.F64, bars, ticks)} }},
	{"bollinger", "3001x2521", "_month: windows(price, 20); result: (price[:, 19:] - mean(_month, axis=-1)) / std(_month, axis=-1)",
		func(assets, days int) []input {
			return []input{prices("price[assets, days]", elem.F64, assets, days+19)}
		}},
	{"present_value", "200003x121", "result: sum(x / pow(1 + 0.01 * draw[:, None], f32(iota(cols))), axis=-1)", matrixWith("draw")},

	// Recommendation
	{"ranking_loss", "500009x64", "_margin: sum(users[user] * (items[liked] - items[other]), axis=-1); result: mean(log1p(exp(-_margin)))", func(n, d int) []input {
		users, items := n/3+1, n/11+1
		return []input{
			uniform("users[u, d]", users, d), uniform("items[i, d]", items, d),
			indices("user[n]", users, n), indices("liked[n]", items, n), indices("other[n]", items, n),
		}
	}},
	{"reciprocal_rank", "6041x3707", "result: mean(1 / (1 + count_nonzero(x > take_along_axis(x, label[:, None]), axis=-1)))", matrixWith("label")},
	{"target_encoding", "30011x400", "result: ((bincount(category, m, weights=y) + 10 * prior) / f32(bincount(category, m) + 10))[category]",
		func(m, each int) []input {
			return []input{indices("category[n]", m, m*each), uniform("y[n]", m*each), uniform("prior[m]", m)}
		}},
	{"log_loss", "25000009x1", "result: mean(maximum(logit, 0) - logit * f32(clicked) + log1p(exp(-abs(logit))))",
		func(n, _ int) []input {
			return []input{centred("logit[n]", n), array("clicked[n]", below(elem.U8, 2, n))}
		}},

	// Graphs
	{"spread_labels", "2000003x9", `result: scatter(label, target, label[source], op="min")`, func(n, degree int) []input {
		return []input{array("label[n]", below(elem.I32, n, n)), indices("source[edges]", n, n*degree), indices("target[edges]", n, n*degree)}
	}},
	{"edge_lengths", "200003x31", "_gap: place[source] - place[target]; result: sqrt(sum(_gap * _gap, axis=-1))", func(n, degree int) []input {
		return []input{uniform("place[n, 3]", n, 3), indices("source[edges]", n, n*degree), indices("target[edges]", n, n*degree)}
	}},

	// Genomes
	{"trim_reads", "800011x101", "result: argmax(cumsum(i32(quality) - 20, axis=-1, dtype=i32), axis=-1)",
		func(n, w int) []input { return []input{array("quality[n, w]", below(elem.U8, 41, n, w))} }},
	{"motif", "12000017x12", "result: max(sum(weights[iota(12), windows(bases, 12)], axis=-1))",
		func(n, _ int) []input {
			return []input{array("bases[n]", below(elem.U8, 4, n+11)), uniform("weights[12, 4]", 12, 4)}
		}},
	{"cell_counts", "2003x20011", inRows("result: log1p(f32(counts) / f32(sum(counts@) + 1) * 10000)"),
		func(cells, genes int) []input {
			return []input{array("counts[cells, genes]", below(elem.I32, 5, cells, genes))}
		}},

	// Rendering
	{"mesh_area", "1000003x2", `_corner: vertex[face]; _u: _corner[:, 1] - _corner[:, 0]; _v: _corner[:, 2] - _corner[:, 0];
		_normal: _u[:, [1, 2, 0]] * _v[:, [2, 0, 1]] - _u[:, [2, 0, 1]] * _v[:, [1, 2, 0]]; result: sum(sqrt(sum(_normal * _normal, axis=-1))) / 2`,
		func(n, each int) []input {
			return []input{uniform("vertex[n, 3]", n, 3), indices("face[faces, 3]", n, n*each, 3)}
		}},
	{"depth_buffer", "9000011x3", `_pixel: i32(point[:, 1] * 1079) * 1920 + i32(point[:, 0] * 1919);
		result: scatter(full(1080 * 1920, f32(1)), _pixel, point[:, 2], op="min")`,
		func(n, _ int) []input { return []input{uniform("point[n, 3]", n, 3)} }},

	// Language models
	{"dequantise", "352259x64", "result: (f32(flatten(stack(packed & 15, packed >> 4, axis=-1), axis=2)) - 8) * scale[:, None]",
		func(groups, w int) []input {
			return []input{octets("packed[groups, w]", groups, w), uniform("scale[groups]", groups)}
		}},
	{"gelu", "8191x3072", "_z: x + bias; result: 0.5 * _z * (1 + tanh(0.7978846 * (_z + 0.044715 * _z * _z * _z)))", matrixWith("bias")},
	{"pool_sentences", "509x127", inRows(`_live: f32(iota(t) <= last[:, None])[:, :, None]; _mean: sum(x * _live, axis=1) / sum(_live, axis=1);
		result: _mean / sqrt(sum(_mean * _mean@))`),
		func(b, t int) []input { return []input{uniform("x[b, t, d]", b, t, 384), indices("last[b]", t, b)} }},
	{"entropy", "1021x32003", "_log: log_softmax(x / 0.7, axis=-1); result: -sum(exp(_log) * _log, axis=-1)", oneMatrix},
}

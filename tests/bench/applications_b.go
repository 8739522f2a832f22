package main

import "github.com/weft/weft/internal/elem"

var applicationsB = []application{
	// Signals
	{"frame_energy", "60013x400", `_hann: 0.5 - 0.5 * cos(2 * pi * f32(iota(width)) / width);
		result: 10 * log10(mean(pow(f32(x) / 32768 * _hann, 2), axis=-1) + 1e-10)`,
		func(frames, width int) []input {
			return []input{array("x[frames, width]", random(elem.I16, frames, width))}
		}},
	{"zero_crossings", "19x2000003", "result: count_nonzero((x[:, 1:] < 0) != (x[:, :-1] < 0), axis=-1)",
		func(channels, n int) []input { return []input{centred("x[channels, n]", channels, n)} }},
	{"mu_law", "28800017x1", "result: (sign(x) * log1p(255 * abs(x)) / log(256.0) + 1) * 127.5",
		func(n, _ int) []input { return []input{centred("x[n]", n)} }},
	{"interpolate", "10000019x1013", `_i: clip(searchsorted(knots, x) - 1, 0, m - 2); _t: (x - knots[_i]) / (knots[_i + 1] - knots[_i]);
		result: y[_i] + _t * (y[_i + 1] - y[_i])`,
		func(n, m int) []input {
			return []input{uniform("x[n]", n), array("knots[m]", ramp(elem.F32, m)), uniform("y[m]", m)}
		}},
	{"autocorrelation", "2000003x49", "result: mean(windows(x, lags) * x[:len(x) - lags + 1, None], axis=0) * taper",
		func(n, lags int) []input { return []input{uniform("x[n]", n+lags), uniform("taper[lags]", lags)} }},
	{"median_filter", "10000019x5", "result: median(windows(x, 5), axis=-1)",
		func(n, _ int) []input { return []input{uniform("x[n]", n)} }},

	// Images
	{"box_blur", "3001x4003", "result: mean(windows(windows(f32(image), 3, axis=0), 3, axis=1), axis=(2, 3))", greyImage},
	{"enlarge", "1501x2003", `_y: f32(iota(2 * rows - 1)) / 2; _x: f32(iota(2 * cols - 1)) / 2; _top: i32(_y); _left: i32(_x);
		_down: (_y - f32(_top))[:, None]; _across: _x - f32(_left);
		_tall: x[_top] * (1 - _down) + x[minimum(_top + 1, rows - 1)] * _down;
		result: _tall[:, _left] * (1 - _across) + _tall[:, minimum(_left + 1, cols - 1)] * _across`, oneMatrix},
	{"blend", "2161x3841", `_alpha: i32(front[:, :, 3:]);
		result: u8((i32(front[:, :, :3]) * _alpha + i32(back) * (255 - _alpha)) // 255)`,
		func(h, w int) []input {
			return []input{octets("front[h, w, 4]", h, w, 4), octets("back[h, w, 3]", h, w, 3)}
		}},
	{"rotate", "5003x6007", "result: flip(transpose(x), axis=0)", oneMatrix},
	{"label_pixels", "7x262147", "result: u8(argmax(logits, axis=1))",
		func(b, p int) []input { return []input{uniform("logits[b, classes, p]", b, 21, p)} }},

	// Finance
	{"black_scholes", "6000011x1", `_spread: 0.3 * sqrt(years); _d: (log(spot / strike) + 0.065 * years) / _spread;
		result: spot * (1 + erf(_d / sqrt(2.0))) / 2 - strike * exp(-0.02 * years) * (1 + erf((_d - _spread) / sqrt(2.0))) / 2`,
		func(n, _ int) []input {
			return []input{prices("spot[n]", elem.F64, n), prices("strike[n]", elem.F64, n), prices("years[n]", elem.F64, n)}
		}},
	{"worst_fall", "5039x4001", "result: max(1 - price / cummax(price, axis=0), axis=0)",
		func(days, assets int) []input { return []input{prices("price[days, assets]", elem.F32, days, assets)} }},
	{"vwap", "20000003x503", "result: bincount(symbol, m, weights=price * f64(volume)) / maximum(bincount(symbol, m, weights=f64(volume)), 1) - close",
		func(n, m int) []input {
			return []input{indices("symbol[n]", m, n), prices("price[n]", elem.F64, n), array("volume[n]", below(elem.I32, 1000, n)), prices("close[m]", elem.F64, m)}
		}},
	{"cross_rank", "2521x3001", "result: f32(argsort(argsort(x, axis=-1), axis=-1)) / (cols - 1)", oneMatrix},

	// Recommendation
	{"rating_error", "1000003x48", "result: sqrt(mean(pow(sum(users[user] * items[item], axis=-1) - rating, 2)))", func(n, d int) []input {
		users, items := n/7+1, n/37+1
		return []input{
			uniform("users[u, d]", users, d), uniform("items[i, d]", items, d),
			indices("user[n]", users, n), indices("item[n]", items, n), uniform("rating[n]", n),
		}
	}},
	{"factor_machine", "65537x39", "result: 0.5 * sum(pow(sum(x, axis=1), 2) - sum(x * x, axis=1), axis=-1)",
		func(b, fields int) []input { return []input{uniform("x[b, fields, d]", b, fields, 16)} }},
	{"area_under_curve", "10000019x1", `_hit: (stars == 4)[argsort(score)]; _hits: sum(_hit);
		result: sum(where(_hit, cumsum(not _hit), 0)) / (_hits * (n - _hits))`,
		func(n, _ int) []input { return []input{uniform("score[n]", n), array("stars[n]", below(elem.U8, 5, n))} }},

	// Graphs
	{"edge_attention", "500009x23", `_top: scatter(full(n, f32(-inf)), target, logit, op="max"); _weight: exp(logit - _top[target]);
		result: _weight / bincount(target, n, weights=_weight)[target] * scale[target]`, func(n, degree int) []input {
		return []input{indices("target[edges]", n, n*degree), uniform("logit[edges]", n*degree), uniform("scale[n]", n)}
	}},
	{"edge_weights", "1000003x13", "_scale: 1 / sqrt(f32(bincount(target, n)) + loops); result: _scale[source] * _scale[target]",
		func(n, degree int) []input {
			return []input{indices("source[edges]", n, n*degree), indices("target[edges]", n, n*degree), prices("loops[n]", elem.F32, n)}
		}},

	// Genomes
	{"allele_frequency", "2503x40009", "_called: genotype >= 0; result: sum(where(_called, genotype, 0), axis=0) / maximum(2 * sum(_called, axis=0), 1)",
		func(people, sites int) []input {
			return []input{array("genotype[people, sites]", steps(elem.I8, -1, 1, 4, people, sites))}
		}},
	{"reverse_complement", "700001x151", "result: complement[flip(reads, axis=-1)]",
		func(n, w int) []input { return []input{octets("reads[n, w]", n, w), octets("complement[256]", 256)} }},
	{"nearest_barcode", "200003x384", "result: min(count_nonzero(reads[:, None, :] != barcodes, axis=-1), axis=-1)", func(n, m int) []input {
		return []input{array("reads[n, w]", below(elem.U8, 4, n, 16)), array("barcodes[m, w]", below(elem.U8, 4, m, 16))}
	}},

	// Rendering
	{"ray_spheres", "921601x67", `_along: sum(ray[:, None, :] * centre, axis=-1); _inside: _along * _along - sum(centre * centre, axis=-1) + radius * radius;
		result: min(where(_inside > 0, _along - sqrt(abs(_inside) + 0.01), 100), axis=-1)`,
		func(n, m int) []input {
			return []input{uniform("ray[n, 3]", n, 3), uniform("centre[m, 3]", m, 3), prices("radius[m]", elem.F32, m)}
		}},
	{"shade", "8294401x3", inRows(`_unit: normal / sqrt(sum(normal * normal@) + 1e-12);
		result: pow(albedo * (0.1 + maximum(sum(_unit * light@), 0)), 0.4545)`),
		func(n, _ int) []input {
			return []input{centred("normal[n, 3]", n, 3), uniform("albedo[n, 3]", n, 3), uniform("light[3]", 3)}
		}},
	{"transform_points", "6000011x3", `_moved: sum(points[:, None, :] * matrix[:, :3], axis=-1) + matrix[:, 3]; result: _moved[:, :3] / _moved[:, 3:]`,
		func(n, _ int) []input {
			return []input{uniform("points[n, 3]", n, 3), prices("matrix[4, 4]", elem.F32, 4, 4)}
		}},

	// Language models
	{"quantise", "4099x11008", inRows(`_groups: reshape(x, (-1, 128)); scale: max(abs(_groups)@) / 127; result: i8(round(_groups / scale))`),
		func(rows, cols int) []input { return []input{centred("x[rows, cols]", rows, (cols+127)/128*128)} }},
	{"adam", "20000003x1", `_clipped: grad * minimum(1, 1 / sqrt(sum(grad * grad))); first: 0.9 * m + 0.1 * _clipped;
		second: 0.999 * v + 0.001 * _clipped * _clipped; result: weight * 0.9999 - 0.001 * first / (sqrt(second) + 1e-8)`,
		func(n, _ int) []input {
			return []input{uniform("weight[n]", n), centred("grad[n]", n), centred("m[n]", n), uniform("v[n]", n)}
		}},
	{"decode_attention", "96x2053", `_weight: softmax(sum(keys * query[:, None, :], axis=-1) / 11.3, axis=-1);
		result: sum(_weight[:, :, None] * cached, axis=1)`, func(heads, t int) []input {
		return []input{uniform("query[heads, d]", heads, 128), uniform("keys[heads, t, d]", heads, t, 128), uniform("cached[heads, t, d]", heads, t, 128)}
	}},
	{"embed_tokens", "31x511", inRows(`_x: words[tokens] + positions; result: (_x - mean(_x@)) / sqrt(var(_x@) + 1e-5)`), func(b, t int) []input {
		return []input{uniform("words[v, d]", 59*t, 768), uniform("positions[t, d]", t, 768), indices("tokens[b, t]", 59*t, b, t)}
	}},
}

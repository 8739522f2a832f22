"""The second set of applications, as a user of PyTorch would write them."""

import math

import torch
from torch.nn import functional

from inputs import Array
from peer import Results


class ApplicationsB:
    def app_b_frame_energy(self, x: Array) -> Results:
        hann = torch.hann_window(x.shape[1], device=x.device)
        return (10 * ((x / 32768 * hann).square().mean(-1) + 1e-10).log10(),)

    def app_b_zero_crossings(self, x: Array) -> Results:
        return (((x[:, 1:] < 0) != (x[:, :-1] < 0)).sum(-1),)

    def app_b_mu_law(self, x: Array) -> Results:
        return ((x.sign() * (255 * x.abs()).log1p() / math.log(256) + 1) * 127.5,)

    def app_b_interpolate(self, x: Array, knots: Array, y: Array) -> Results:
        i = (torch.searchsorted(knots, x) - 1).clamp(0, len(knots) - 2)
        return (y[i].lerp(y[i + 1], (x - knots[i]) / (knots[i + 1] - knots[i])),)

    def app_b_autocorrelation(self, x: Array, taper: Array) -> Results:
        windows = x.unfold(0, len(taper), 1)
        return ((windows * x[: len(windows), None]).mean(0) * taper,)

    def app_b_median_filter(self, x: Array) -> Results:
        return (x.unfold(0, 5, 1).median(-1).values,)

    def app_b_box_blur(self, image: Array) -> Results:
        return (functional.avg_pool2d(image.float()[None], 3, stride=1),)

    def app_b_enlarge(self, x: Array) -> Results:
        size = [2 * n - 1 for n in x.shape]
        return (functional.interpolate(x[None, None], size, mode="bilinear", align_corners=True),)

    def app_b_blend(self, front: Array, back: Array) -> Results:
        alpha = front[:, :, 3:].int()
        return (((front[:, :, :3] * alpha + back * (255 - alpha)) // 255).byte(),)

    def app_b_rotate(self, x: Array) -> Results:
        return (x.rot90().contiguous(),)

    def app_b_label_pixels(self, logits: Array) -> Results:
        return (logits.argmax(1).byte(),)

    def app_b_black_scholes(self, spot: Array, strike: Array, years: Array) -> Results:
        spread = 0.3 * years.sqrt()
        d = ((spot / strike).log() + 0.065 * years) / spread
        normal = torch.special.ndtr
        return (spot * normal(d) - strike * (-0.02 * years).exp() * normal(d - spread),)

    def app_b_worst_fall(self, price: Array) -> Results:
        return ((1 - price / price.cummax(0).values).amax(0),)

    def app_b_vwap(self, symbol: Array, price: Array, volume: Array, close: Array) -> Results:
        paid = torch.zeros_like(close).index_add_(0, symbol, price * volume)
        return (paid / torch.zeros_like(close).index_add_(0, symbol, volume.double()).clamp(min=1) - close,)

    def app_b_cross_rank(self, x: Array) -> Results:
        return (x.argsort(dim=-1, stable=True).argsort(-1) / (x.shape[1] - 1),)

    def app_b_rating_error(self, users: Array, items: Array, user: Array, item: Array, rating: Array) -> Results:
        return (((users[user] * items[item]).sum(-1) - rating).square().mean().sqrt(),)

    def app_b_factor_machine(self, x: Array) -> Results:
        return (0.5 * (x.sum(1).square() - x.square().sum(1)).sum(-1),)

    def app_b_area_under_curve(self, score: Array, stars: Array) -> Results:
        hit = (stars == 4)[score.argsort(stable=True)]
        hits = hit.sum()
        return (torch.where(hit, (~hit).cumsum(0), 0).sum().double() / (hits * (len(hit) - hits)),)

    def app_b_edge_attention(self, target: Array, logit: Array, scale: Array) -> Results:
        top = torch.full_like(scale, -math.inf).scatter_reduce_(0, target, logit, "amax")
        weight = (logit - top[target]).exp()
        return (weight / torch.zeros_like(scale).index_add_(0, target, weight)[target] * scale[target],)

    def app_b_edge_weights(self, source: Array, target: Array, loops: Array) -> Results:
        scale = loops.index_add(0, target, loops.new_ones(len(target))).rsqrt()
        return (scale[source] * scale[target],)

    def app_b_allele_frequency(self, genotype: Array) -> Results:
        called = genotype >= 0
        return (torch.where(called, genotype, 0).sum(0).double() / (2 * called.sum(0)).clamp(min=1),)

    def app_b_reverse_complement(self, reads: Array, complement: Array) -> Results:
        return (complement[reads.flip(-1).int()],)

    def app_b_nearest_barcode(self, reads: Array, barcodes: Array) -> Results:
        return ((reads[:, None, :] != barcodes).sum(-1).amin(-1),)

    def app_b_ray_spheres(self, ray: Array, centre: Array, radius: Array) -> Results:
        along = (ray[:, None, :] * centre).sum(-1)
        inside = along * along - (centre * centre).sum(-1) + radius * radius
        return (torch.where(inside > 0, along - (inside.abs() + 0.01).sqrt(), 100).amin(-1),)

    def app_b_shade(self, normal: Array, albedo: Array, light: Array) -> Results:
        lit = (functional.normalize(normal, dim=-1) * light).sum(-1, keepdim=True).clamp(min=0)
        return ((albedo * (0.1 + lit)) ** 0.4545,)

    def app_b_transform_points(self, points: Array, matrix: Array) -> Results:
        moved = points @ matrix[:, :3].T + matrix[:, 3]
        return (moved[:, :3] / moved[:, 3:],)

    def app_b_quantise(self, x: Array) -> Results:
        groups = x.view(-1, 128)
        scale = groups.abs().amax(-1, keepdim=True) / 127
        return scale, (groups / scale).round().char()

    def app_b_adam(self, weight: Array, grad: Array, m: Array, v: Array) -> Results:
        clipped = grad * (1 / grad.norm()).clamp(max=1)
        first, second = 0.9 * m + 0.1 * clipped, 0.999 * v + 0.001 * clipped * clipped
        return first, second, weight * 0.9999 - 0.001 * first / (second.sqrt() + 1e-8)

    def app_b_decode_attention(self, query: Array, keys: Array, cached: Array) -> Results:
        weight = ((keys @ query[:, :, None]).mT / 11.3).softmax(-1)
        return (weight @ cached,)

    def app_b_embed_tokens(self, words: Array, positions: Array, tokens: Array) -> Results:
        return (functional.layer_norm(functional.embedding(tokens, words) + positions, words.shape[1:]),)

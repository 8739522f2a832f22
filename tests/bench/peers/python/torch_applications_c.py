"""The third set of applications, as a user of PyTorch would write them."""

import torch
from torch.nn import functional

from inputs import Array
from peer import Results


class ApplicationsC:
    def app_c_pre_emphasis(self, x: Array) -> Results:
        return (torch.cat((x[:1], x[1:] - 0.97 * x[:-1])),)

    def app_c_downmix(self, x: Array) -> Results:
        mono = x.float().mean(-1)
        return (mono / mono.abs().max(),)

    def app_c_cepstral_norm(self, x: Array) -> Results:
        spread, centre = torch.std_mean(x, 1, correction=0, keepdim=True)
        return ((x - centre) / (spread + 1e-5),)

    def app_c_peak_hold(self, x: Array) -> Results:
        return (functional.max_pool1d(x.abs(), 31, stride=1),)

    def app_c_demodulate(self, iq: Array) -> Results:
        return iq[:, 0].hypot(iq[:, 1]), iq[:, 1].atan2(iq[:, 0])

    def app_c_standardise(self, images: Array, centre: Array, spread: Array) -> Results:
        return ((images / 255 - centre) / spread,)

    def app_c_diffuse(self, x: Array) -> Results:
        mid = x[1:-1, 1:-1]
        return (mid + 0.2 * (x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2] - 4 * mid),)

    def app_c_signal_to_noise(self, a: Array, b: Array) -> Results:
        return (10 * (65025 / (a.float() - b).square().mean(-1)).log10(),)

    def app_c_ink_profile(self, image: Array) -> Results:
        ink = image < 100
        return ink.sum(0), ink.sum(1)

    def app_c_double(self, image: Array) -> Results:
        return (image.repeat_interleave(2, 0).repeat_interleave(2, 1),)

    def app_c_group_norm(self, x: Array, gain: Array) -> Results:
        return (functional.group_norm(x, 32, gain),)

    def app_c_beta(self, x: Array, market: Array) -> Results:
        market = market - market.mean()
        return (market @ (x - x.mean(0)) / (market @ market),)

    def app_c_candles(self, price: Array) -> Results:
        low, high = price.aminmax(dim=-1)
        return price[:, 0].contiguous(), high, low, price[:, -1].contiguous()

    def app_c_bollinger(self, price: Array) -> Results:
        spread, centre = torch.std_mean(price.unfold(-1, 20, 1), -1, correction=0)
        return ((price[:, 19:] - centre) / spread,)

    def app_c_present_value(self, x: Array, rate: Array) -> Results:
        return ((x / (1 + 0.01 * rate[:, None]) ** torch.arange(x.shape[1], device=x.device)).sum(-1),)

    def app_c_ranking_loss(
        self, users: Array, items: Array, user: Array, liked: Array, other: Array
    ) -> Results:
        return (-functional.logsigmoid((users[user] * (items[liked] - items[other])).sum(-1)).mean(),)

    def app_c_reciprocal_rank(self, x: Array, label: Array) -> Results:
        return ((1 / (1 + (x > x.gather(-1, label[:, None])).sum(-1))).mean(),)

    def app_c_target_encoding(self, category: Array, y: Array, prior: Array) -> Results:
        total = (10 * prior).index_add_(0, category, y)
        count = torch.full_like(prior, 10).index_add_(0, category, torch.ones_like(y))
        return ((total / count)[category],)

    def app_c_log_loss(self, logit: Array, clicked: Array) -> Results:
        return (functional.binary_cross_entropy_with_logits(logit, clicked.float()),)

    def app_c_spread_labels(self, label: Array, source: Array, target: Array) -> Results:
        return (label.scatter_reduce(0, target, label[source], "amin"),)

    def app_c_edge_lengths(self, place: Array, source: Array, target: Array) -> Results:
        return ((place[source] - place[target]).norm(dim=-1),)

    def app_c_trim_reads(self, quality: Array) -> Results:
        return ((quality.int() - 20).cumsum(-1, dtype=torch.int32).argmax(-1),)

    def app_c_motif(self, bases: Array, weights: Array) -> Results:
        places = torch.arange(12, device=bases.device)
        return (weights[places, bases.int().unfold(0, 12, 1)].sum(-1).max(),)

    def app_c_cell_counts(self, counts: Array) -> Results:
        return ((counts / (counts.sum(-1, keepdim=True) + 1) * 10000).log1p(),)

    def app_c_mesh_area(self, vertex: Array, face: Array) -> Results:
        a, b, c = vertex[face].unbind(1)
        return ((b - a).cross(c - a, dim=-1).norm(dim=-1).sum() / 2,)

    def app_c_depth_buffer(self, point: Array) -> Results:
        pixel = (point[:, 1] * 1079).long() * 1920 + (point[:, 0] * 1919).long()
        return (point.new_ones(1080 * 1920).scatter_reduce_(0, pixel, point[:, 2], "amin"),)

    def app_c_dequantise(self, packed: Array, scale: Array) -> Results:
        return ((torch.stack((packed & 15, packed >> 4), -1).flatten(1).float() - 8) * scale[:, None],)

    def app_c_gelu(self, x: Array, bias: Array) -> Results:
        return (functional.gelu(x + bias, approximate="tanh"),)

    def app_c_pool_sentences(self, x: Array, last: Array) -> Results:
        live = (torch.arange(x.shape[1], device=x.device) <= last[:, None]).float()[:, :, None]
        return (functional.normalize((x * live).sum(1) / live.sum(1), dim=-1),)

    def app_c_entropy(self, x: Array) -> Results:
        log = (x / 0.7).log_softmax(-1)
        return (-(log.exp() * log).sum(-1),)

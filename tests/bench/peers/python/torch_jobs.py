"""The jobs and the chains within rows, for which PyTorch is the only peer."""

import torch
from torch.nn import functional

from inputs import Array
from peer import Results


class Jobs:
    def softmax(self, x: Array) -> Results:
        return (x.softmax(-1),)

    def layer_norm(self, x: Array, weight: Array, bias: Array) -> Results:
        return (functional.layer_norm(x, x.shape[-1:], weight, bias),)

    def cross_entropy(self, x: Array, label: Array) -> Results:
        return (functional.cross_entropy(x, label, reduction="none"),)

    def top8(self, x: Array) -> Results:
        return tuple(x.topk(8))

    def top10(self, x: Array) -> Results:
        return tuple(x.topk(10))

    def top50(self, x: Array) -> Results:
        return tuple(x.topk(50))

    def sample_token(self, x: Array, draw: Array) -> Results:
        logits, tokens = x.topk(50)
        chance = logits.softmax(-1)
        before = chance.cumsum(-1) - chance
        point = draw[:, None] * torch.where(before < 0.89, chance, 0).sum(-1, keepdim=True)
        return (tokens.gather(-1, (before <= point).sum(-1, keepdim=True) - 1),)

    def argsort_rows(self, x: Array) -> Results:
        return (x.argsort(dim=-1, stable=True),)

    def median(self, x: Array) -> Results:
        return (x.median(),)

    def nearest(self, x: Array, centroids: Array) -> Results:
        return (torch.addmm((centroids * centroids).sum(-1), x, centroids.T, alpha=-2).argmin(-1),)

    def sum_by_key_100(self, keys: Array, x: Array) -> Results:
        return (x.new_zeros(100).index_add_(0, keys, x),)

    def sum_by_key_10k(self, keys: Array, x: Array) -> Results:
        return (x.new_zeros(10_000).index_add_(0, keys, x),)

    def sum_by_key_1m(self, keys: Array, x: Array) -> Results:
        return (x.new_zeros(2**20).index_add_(0, keys, x),)

    def group_sum(self, keys: Array, x: Array) -> Results:
        distinct, ids = keys.unique(return_inverse=True)
        return distinct, x.new_zeros(len(distinct)).index_add_(0, ids, x)

    def join_sum_4m(self, left: Array, right: Array, x: Array) -> Results:
        keys, order = right.sort()
        at = torch.searchsorted(keys, left).clamp(max=len(keys) - 1)
        return (torch.where(keys[at] == left, x[order][at], 0).sum(),)

    join_sum_64k = join_sum_4m

    def rolling_mean(self, x: Array) -> Results:
        return (x.unfold(0, 100, 1).mean(-1),)

    def embedding_bag(self, table: Array, offsets: Array, ids: Array) -> Results:
        return (functional.embedding_bag(ids, table, offsets, mode="sum", include_last_offset=True),)

    def chain_rms_norm(self, x: Array, weight: Array) -> Results:
        return (x / ((x * x).mean(-1, keepdim=True) + 1e-6).sqrt() * weight,)

    def chain_min_max(self, x: Array) -> Results:
        low, high = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
        return ((x - low) / (high - low + 1e-6),)

    def chain_log_softmax(self, x: Array) -> Results:
        return ((x * 8).log_softmax(-1),)

    def chain_entropy(self, x: Array) -> Results:
        return (-(x.softmax(-1) * x.log_softmax(-1)).sum(-1),)

    def chain_quantise(self, x: Array) -> Results:
        return ((x * 127 / (x.abs().amax(-1, keepdim=True) + 1e-6)).floor().to(torch.int8),)

    def chain_cdf(self, x: Array) -> Results:
        return (x.cumsum(-1) / (x.sum(-1, keepdim=True) + 1e-6),)

    def chain_below_peaks(self, x: Array) -> Results:
        return (torch.minimum(x.cummax(-1).values, x.flip(-1).cummax(-1).values.flip(-1)) - x,)

    def chain_near_best(self, x: Array) -> Results:
        return ((x > x.amax(-1, keepdim=True) - 0.25).sum(-1),)

    def chain_deviation(self, x: Array) -> Results:
        return ((x - x.mean(-1, keepdim=True)).abs().mean(-1),)

    def chain_byte_range(self, x: Array) -> Results:
        return (x.amax(-1, keepdim=True) - x,)

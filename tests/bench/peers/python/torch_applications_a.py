"""The first set of applications, as a user of PyTorch would write them."""

import torch
from torch.nn import functional

from inputs import Array
from peer import Results


class ApplicationsA:
    def app_a_fir(self, x: Array, h: Array) -> Results:
        return ((x.unfold(0, len(h), 1) * h).sum(-1),)

    def app_a_peaks(self, x: Array) -> Results:
        mid = x[1:-1]
        return (((mid > x[:-2]) & (mid > x[2:]) & (mid > x.max() * 0.99)).nonzero(),)

    def app_a_density(self, x: Array, grid: Array) -> Results:
        z = (grid[:, None] - x) / 0.1
        return ((-0.5 * z * z).exp().mean(-1),)

    def app_a_robust_spread(self, x: Array) -> Results:
        # Of two middle values PyTorch takes the lower, so this agrees with Weft at odd widths.
        return ((x - x.median(-1, keepdim=True).values).abs().median(-1).values,)

    def app_a_gradient(self, image: Array) -> Results:
        f = image.float()
        gx, gy = f[1:-1, 2:] - f[1:-1, :-2], f[2:, 1:-1] - f[:-2, 1:-1]
        return ((gx * gx + gy * gy).sqrt().clamp(max=255).byte(),)

    def app_a_luma(self, image: Array) -> Results:
        red, green, blue = image.int().unbind(-1)
        return ((77 * red + 150 * green + 29 * blue >> 8).byte(),)

    def app_a_integral_image(self, image: Array) -> Results:
        return (image.cumsum(0, dtype=torch.int32).cumsum(1, dtype=torch.int32),)

    def app_a_equalise(self, image: Array) -> Results:
        below = image.flatten().bincount(minlength=256).cumsum(0)
        return ((below * 255 // below[-1]).byte()[image.int()],)

    def app_a_max_pool(self, x: Array) -> Results:
        return (functional.max_pool2d(x[None], 2),)

    def app_a_to_planes(self, images: Array) -> Results:
        return (images.permute(0, 2, 1).contiguous().float() * 0.0078125 - 1,)

    def app_a_batch_norm(self, x: Array) -> Results:
        return (functional.batch_norm(x, None, None, training=True),)

    def app_a_best_overlap(self, a: Array, b: Array) -> Results:
        high = torch.minimum(a[:, None, :2] + a[:, None, 2:], b[:, :2] + b[:, 2:])
        both = (high - torch.maximum(a[:, None, :2], b[:, :2])).clamp(min=0).prod(-1)
        return ((both / (a[:, 2:].prod(-1)[:, None] + b[:, 2:].prod(-1) - both + 1e-6)).amax(-1),)

    def app_a_sharpe(self, price: Array) -> Results:
        gain = price[1:] / price[:-1] - 1
        return (gain.mean(0) / gain.std(0, correction=0),)

    def app_a_asian_option(self, x: Array) -> Results:
        return (((0.02 * x - 0.01).cumsum(-1).exp().mean(-1) - 1).clamp(min=0).mean(),)

    def app_a_shortfall(self, x: Array, weight: Array) -> Results:
        gain = x @ weight
        return (gain[gain <= gain.quantile(0.05)].mean(),)

    def app_a_covariance(self, x: Array) -> Results:
        z = x - x.mean(0)
        return (z.T @ z / len(x),)

    def app_a_embedding_bag(self, table: Array, ids: Array) -> Results:
        return (functional.embedding_bag(ids, table),)

    def app_a_most_similar(self, x: Array, query: Array) -> Results:
        return tuple((x @ query / x.norm(dim=-1)).topk(20))

    def app_a_ndcg(self, x: Array, y: Array) -> Results:
        discount = 1 / (torch.arange(10, device=x.device) + 2).log2()
        gain, ideal = y.gather(-1, x.topk(10).indices), y.topk(10).values
        return (((gain * discount).sum(-1) / (ideal * discount).sum(-1)).mean(),)

    def app_a_confusion(self, x: Array, label: Array) -> Results:
        classes = x.shape[1]
        return ((label * classes + x.argmax(-1)).bincount(minlength=classes * classes),)

    def app_a_message_passing(self, x: Array, source: Array, target: Array) -> Results:
        return (x.index_add(0, target, x[source]),)

    def app_a_kmers(self, bases: Array) -> Results:
        shifts = 2 * torch.arange(8, device=bases.device)
        return ((((bases & 3).long().unfold(0, 8, 1) << shifts).sum(-1)).bincount(minlength=65536),)

    def app_a_gc_content(self, bases: Array, quality: Array) -> Results:
        strong = ((bases & 3) == 1) | ((bases & 3) == 2)
        return (strong.mean(-1, dtype=torch.float64)[quality.amin(-1) > 0],)

    def app_a_gravity(self, x: Array) -> Results:
        gap = x - x[:, None, :]
        r2 = (gap * gap).sum(-1, keepdim=True) + 0.01
        return ((gap / (r2 * r2.sqrt())).sum(1) / len(x),)

    def app_a_volume_rendering(self, x: Array, colour: Array) -> Results:
        alpha = 1 - (-0.1 * x).exp()
        weight = alpha * functional.pad((1 - alpha).cumprod(-1)[:, :-1], (1, 0), value=1)
        return ((weight[:, :, None] * colour).sum(1),)

    def app_a_rotary(self, x: Array, angle: Array) -> Results:
        (a, b), cos, sin = x.chunk(2, -1), angle.cos()[:, None], angle.sin()[:, None]
        return (torch.cat((a * cos - b * sin, a * sin + b * cos), -1),)

    def app_a_swiglu(self, x: Array) -> Results:
        gate, up = x.chunk(2, -1)
        return (functional.silu(gate) * up,)

    def app_a_causal_softmax(self, x: Array) -> Results:
        at = torch.arange(x.shape[-1], device=x.device)
        return (torch.where(at[:, None] >= at, x * 0.125, -torch.inf).softmax(-1),)

    def app_a_route_tokens(self, x: Array) -> Results:
        chance = x.softmax(-1).topk(2).values
        return (chance / chance.sum(-1, keepdim=True),)

    def app_a_distil(self, x: Array, y: Array) -> Results:
        return ((x.softmax(-1) * (x.log_softmax(-1) - y.log_softmax(-1))).sum(-1).mean(),)

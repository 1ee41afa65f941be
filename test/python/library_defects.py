"""Shows, with timm alone, the two faults of its AdafactorBigVision that docs/update-rules.md reports."""

import json

import torch
from timm.optim import AdafactorBigVision


def steps(gradients, **options):
    p = torch.nn.Parameter(torch.zeros_like(gradients[0]))
    optimizer = AdafactorBigVision([p], lr=1.0, momentum=None, **options)
    for g in gradients:
        before = p.detach().clone()
        p.grad = g
        optimizer.step()
    return before - p.detach()


def rms(tensor):
    return float(tensor.square().mean().sqrt())


torch.manual_seed(0)
wide = torch.randn(16, 32) * torch.linspace(0.1, 3, 16)[:, None]
ones = torch.ones(4)
shown = {
    # Adafactor treats rows and columns alike, so this should be 0.
    "transposed": rms(steps([wide.T.clone()]).T - steps([wide])),
    # Clipped at 1, the first should be 1 and the second far below it.
    "large": rms(steps([ones] * 20 + [100 * ones], clipping_threshold=1.0)),
    "small": rms(steps([ones] * 20 + [ones / 100], clipping_threshold=1.0)),
}
print(json.dumps(shown))

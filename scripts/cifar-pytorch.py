"""The two CIFAR-10 models in PyTorch, written apart from ours, as the reference and the peer.

gradients MODEL FOLDER   reads a batch and weights from FOLDER, and writes the float64 answers there
speed MODEL SECONDS      prints the training images a second of eager PyTorch with Adam, on a GPU if it has one
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn


class Masked(nn.Dropout):
    """Dropout that can be given its mask."""

    mask = None

    def forward(self, x):
        if self.mask is None or not self.training:
            return super().forward(x)
        return x * self.mask.view(len(x), x.shape[2], x.shape[3], -1).permute(0, 3, 1, 2)


class FlattenAsKeras(nn.Module):
    def forward(self, x):
        return x.permute(0, 2, 3, 1).flatten(1)


def conv(inputs, outputs):
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU()]


def build(name):
    if name == "a":
        return nn.Sequential(
            *conv(3, 32), nn.MaxPool2d(2), *conv(32, 64), nn.MaxPool2d(2), *conv(64, 64), *conv(64, 128),
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 10),
        )
    layers = []
    for inputs, outputs, rate in [(3, 32, 0.2), (32, 64, 0.3), (64, 128, 0.4), (128, 256, 0.5)]:
        for width in inputs, outputs:
            layers += [*conv(width, outputs), nn.BatchNorm2d(outputs, eps=1e-3, momentum=1.0)]
        layers += [nn.MaxPool2d(2), Masked(rate)]
    return nn.Sequential(*layers, FlattenAsKeras(), nn.Linear(1024, 10))


def as_keras(tensor):
    return tensor.permute(2, 3, 1, 0) if tensor.dim() == 4 else tensor.t()


def gradients(name, folder):
    def read(file):
        return torch.from_numpy(np.fromfile(Path(folder, file), np.float32)).double()

    def write(file, tensors):
        np.concatenate([[], *(t.detach().flatten().numpy() for t in tensors)]).tofile(Path(folder, file))

    def of_kind(kind):
        return [layer for layer in model if isinstance(layer, kind)]

    model = build(name).double()
    with torch.no_grad():
        views = [as_keras(p) for p in model.parameters()]
        for view, values in zip(views, read("parameters").split([v.numel() for v in views])):
            view.copy_(values.view(view.shape))
    for index, layer in enumerate(of_kind(Masked)):
        layer.mask = read(f"mask{index}")
    negative = []
    for layer in of_kind(nn.MaxPool2d):
        layer.register_forward_hook(lambda _, __, y: negative.append((y < 0).sum().item()))
    labels = read("labels").long()
    images = read("pixels").view(-1, 32, 32, 3).permute(0, 3, 1, 2).contiguous()
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    windows = sum(negative)
    write("gradient", [as_keras(p.grad) for p in model.parameters()])
    write("statistics", [s for norm in of_kind(nn.BatchNorm2d) for s in (norm.running_mean, norm.running_var)])
    evaluated = nn.functional.cross_entropy(model.eval()(images), labels)
    return {"loss": loss.item(), "evaluationLoss": evaluated.item(), "negativeWindows": windows}


def speed(name, seconds):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    images = torch.rand(64, 3, 32, 32, device=device)
    labels = torch.randint(10, (64,), device=device)
    rates = {}
    for layout in torch.contiguous_format, torch.channels_last:
        model = build(name).to(device, memory_format=layout)
        batch = images.contiguous(memory_format=layout)
        adam = torch.optim.Adam(model.parameters(), 1e-3, eps=1e-7)

        def step():
            adam.zero_grad()
            loss = nn.functional.cross_entropy(model(batch), labels)
            loss.backward()
            adam.step()
            return loss

        for _ in range(3):
            step().item()
        steps, start = 0, time.perf_counter()
        while time.perf_counter() - start < float(seconds):
            loss, steps = step(), steps + 1
        loss.item()
        rates[layout] = 64 * steps / (time.perf_counter() - start)
    return {
        "device": torch.cuda.get_device_name() if device == "cuda" else f"CPU, {torch.get_num_threads()} threads",
        "version": torch.__version__,
        "default": rates[torch.contiguous_format],
        "channelsLast": rates[torch.channels_last],
    }


if __name__ == "__main__":
    print(json.dumps({"gradients": gradients, "speed": speed}[sys.argv[1]](*sys.argv[2:])))

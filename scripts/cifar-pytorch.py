"""The two CIFAR-10 models in PyTorch, written apart from ours, as the reference and the peer.

gradients MODEL FOLDER   reads a batch and weights from FOLDER, and writes the float64 answers there
speed MODEL SECONDS      prints the training images a second of eager PyTorch with Adam, on a GPU if it has one
sweep MODELS SECONDS N   the same at the faster layout: with the eight optimizers in turn, and with N processes side by
                         side, each of which takes the next optimizer
"""

import json
import multiprocessing
import sys
import time
from functools import partial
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


OPTIMIZERS = [
    partial(torch.optim.Adam, eps=1e-7),
    partial(torch.optim.NAdam, eps=1e-7),
    partial(torch.optim.RMSprop, alpha=0.9, eps=1e-7),
    partial(torch.optim.Adadelta, rho=0.95, eps=1e-7),
    partial(torch.optim.Adagrad, initial_accumulator_value=0.1, eps=1e-7),
    partial(torch.optim.SGD, momentum=0.9, nesterov=True),
    partial(torch.optim.SGD, momentum=0.9),
    torch.optim.SGD,
]
LAYOUTS = {"default": torch.contiguous_format, "channelsLast": torch.channels_last}


def seconds_a_step(name, layout, optimizer, seconds, start_together=lambda: None):
    """On one batch that is already on the device."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    images = torch.rand(64, 3, 32, 32, device=device).contiguous(memory_format=layout)
    labels = torch.randint(10, (64,), device=device)
    model = build(name).to(device, memory_format=layout)
    rule = optimizer(model.parameters(), 1e-3)

    def step():
        rule.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        rule.step()
        return loss

    for _ in range(3):
        step().item()
    start_together()
    steps, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        loss, steps = step(), steps + 1
    loss.item()
    return (time.perf_counter() - start) / steps


def speed(name, seconds):
    rates = {key: 64 / seconds_a_step(name, layout, OPTIMIZERS[0], float(seconds)) for key, layout in LAYOUTS.items()}
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else f"CPU, {torch.get_num_threads()} threads"
    return {"device": device, "version": torch.__version__, **rates}


def sweep(names, seconds, processes):
    seconds, processes = float(seconds), int(processes)
    cases = [(name, layout) for name in names for layout in LAYOUTS.values()]
    context = multiprocessing.get_context("fork")
    together = context.Barrier(processes, timeout=120)

    def lane(index, answer):
        torch.set_num_threads(1)
        optimizer = OPTIMIZERS[index % len(OPTIMIZERS)]
        try:
            answer.send([64 / seconds_a_step(*case, optimizer, seconds, together.wait) for case in cases])
        except BaseException:
            together.abort()
            raise

    answers = []
    for index in range(processes):
        receiver, sender = context.Pipe(duplex=False)
        context.Process(target=lane, args=(index, sender), daemon=True).start()
        sender.close()
        answers.append(receiver)
    side_by_side = np.sum([answer.recv() for answer in answers], axis=0)
    share = seconds / 4
    in_turn = [64 / np.mean([seconds_a_step(*case, optimizer, share) for optimizer in OPTIMIZERS]) for case in cases]
    best = np.reshape([in_turn, side_by_side], (2, len(names), len(LAYOUTS))).max(axis=2)
    return {name: {"inTurn": best[0, i], "sideBySide": best[1, i]} for i, name in enumerate(names)}


if __name__ == "__main__":
    print(json.dumps({"gradients": gradients, "speed": speed, "sweep": sweep}[sys.argv[1]](*sys.argv[2:])))

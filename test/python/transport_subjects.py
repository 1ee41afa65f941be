"""The subjects of transport.test.ts."""

import time


class Asking:
    def __init__(self):
        self.m = 0

    def step(self, x, g, rate, f, tensors):
        self.m = self.m / 2 + f.gradient(x - g) * f.random()
        x -= rate * self.m * (0.5 if tensors and tensors[1].missing else 1)

    def output(self, x):
        return 2 * x

    def save(self):
        return self.m

    def load(self, m):
        self.m = m


def plain(hyper):
    steps = iter(range(1, 1000))

    def step(x, g, rate):
        if next(steps) == hyper.get("failsAt"):
            raise ValueError("no further")
        time.sleep(hyper.get("sleeps", 0))
        x -= rate * g
    return step


def sampling(x, f):
    for _ in range(50):
        f.sample()
        batch = f.sample(2)
        x -= 0.25 * batch.gradient(x)
        yield x
    raise ValueError("too far")


subjects = [
    dict(name="asking", create=Asking),
    dict(name="plain", create=plain),
    dict(name="sampling", method=sampling),
    dict(name="schedule", schedule=lambda: lambda t, loss: t + loss),
    dict(name="transform", transform=lambda: lambda g: -g),
]

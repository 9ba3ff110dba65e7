"""A batch of exact Gaussian processes, trained by GPyTorch, which knows nothing of Tephra."""

import copy
import functools
from collections.abc import Iterator
from typing import Any

import gpytorch
import tephra.torch
import torch

from bench.python.timing import Row, milliseconds

STEPS = 20


class Processes(gpytorch.models.ExactGP):  # type: ignore[misc]
    """`count` noisy sines, each seen at its own n points."""

    def __init__(self, count: int, n: int, device: str, dtype: Any) -> None:
        generator = torch.Generator().manual_seed(0)
        x = torch.rand(count, n, 1, generator=generator)
        y = torch.sin(6 * x[..., 0]) + 0.2 * torch.randn(count, n, generator=generator)
        batch = torch.Size([count])
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood(batch_shape=batch))
        self.mean = gpytorch.means.ConstantMean(batch_shape=batch)
        self.kernel = gpytorch.kernels.ScaleKernel(
            gpytorch.kernels.RBFKernel(batch_shape=batch), batch_shape=batch
        )
        self.to(device, dtype)

    def forward(self, x: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))

    def fit(self, steps: int) -> list[float]:
        """Returns the loss at each step."""
        likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(self.likelihood, self)
        optimizer = torch.optim.Adam(self.parameters(), lr=0.1)
        losses = []
        for _ in range(steps):
            optimizer.zero_grad()
            loss = -likelihood(self(*self.train_inputs), self.train_targets).mean()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return losses


def _fit_a_copy(start: Processes) -> list[float]:
    return copy.deepcopy(start).fit(STEPS)


def rows(device: str) -> Iterator[Row]:
    for precision, dtype in {"s": torch.float32, "d": torch.float64}.items():
        for n, entries in [(32, 1 << 24), (100, 1 << 25), (256, 1 << 26)]:
            count = entries // n**2 // (1 if device == "cuda" else 64)
            fit = functools.partial(_fit_a_copy, Processes(count, n, device, dtype))
            tephra.torch.disable()
            theirs, before = fit(), milliseconds(fit, 1) / STEPS
            tephra.torch.enable()
            ours, after = fit(), milliseconds(fit, 1) / STEPS
            yield {
                "precision": precision,
                "shape": f"{n}x{count}",
                "torch_ms_a_step": before,
                "tephra_ms_a_step": after,
                "speedup": before / after,
                "largest_difference": max(abs(x - y) for x, y in zip(ours, theirs, strict=True)),
            }

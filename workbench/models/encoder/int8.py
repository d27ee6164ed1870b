"""Linear layers that multiply in 8-bit integers, which a CPU does at least twice as fast as floats."""

import platform

import torch

AVAILABLE = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()

_LARGEST_WEIGHT = 63  # with eight bits, AVX2's sums of two products would overflow
_ZERO = 128


class Int8Linear(torch.nn.Module):
    """Each token is scaled by itself, so a text reads the same in any batch. The floats stay, to be saved."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        weight = linear.weight.detach()
        self._scales = _scales(weight, _LARGEST_WEIGHT).flatten()
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        scales = _scales(inputs, _ZERO - 1)
        integers = torch.addcdiv(torch.tensor(_ZERO + 0.5), inputs, scales).to(torch.uint8)
        products: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.mul_(scales) if self.bias is None else torch.addcmul(self.bias, products, scales, out=products)


def quantise(module: torch.nn.Module) -> None:
    """Swaps the module's linear layers, for prediction only."""
    for name, child in list(module.named_modules()):
        if type(child) is torch.nn.Linear:
            module.set_submodule(name, Int8Linear(child))


def _scales(values: torch.Tensor, largest: int) -> torch.Tensor:
    """The step that takes each row's largest magnitude to `largest`."""
    magnitudes = torch.maximum(values.amax(-1, keepdim=True), -values.amin(-1, keepdim=True))
    return magnitudes.clamp_(min=1e-9) / largest

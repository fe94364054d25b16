"""Which device to use, and its fastest arithmetic."""

from functools import cache

import torch

from kgalign.errors import InputError


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device: this machine has no CUDA GPU. Use `auto`.", part="config")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@cache
def product_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it, for products that need only three digits."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def rough_product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`left @ right` as float32, to three digits where that is faster."""
    dtype = product_type(left.device)
    return (left.to(dtype) @ right.to(dtype)).float()

"""One shard's index: exact or approximate, in FAISS, or in torch on a GPU that FAISS cannot use."""

from functools import cache
from typing import Any, Protocol

import faiss
import numpy as np
import torch

from kgalign.arrays import Floats, Offsets, thinned

RECALL_QUERIES, RECALL_K = 256, 10
LEAST_LIST = 40
"""The embeddings that FAISS wants for each centroid that it fits."""
MOST_GPU_PROBES = 2048
TORCH_PRODUCT = 1 << 27
"""How many similarities torch holds at once."""


class Index(Protocol):
    def search(self, queries: Floats, k: int, /) -> tuple[Floats, Offsets]:
        """(queries, k) inner products, highest first, and their rows; -1 where none was found."""


class TorchIndex:
    def __init__(self, keys: Floats, device: torch.device) -> None:
        self.keys = torch.from_numpy(keys).to(device)

    def search(self, queries: Floats, k: int, /) -> tuple[Floats, Offsets]:
        blocks = torch.from_numpy(queries).split(max(1, TORCH_PRODUCT // len(self.keys)))
        found = [(block.to(self.keys.device) @ self.keys.T).topk(k) for block in blocks]
        scores, rows = (torch.cat(part).cpu().numpy() for part in zip(*found, strict=True))
        return scores, rows


def has_gpu_faiss() -> bool:
    return hasattr(faiss, "StandardGpuResources") and faiss.get_num_gpus() > 0


def exact_index(keys: Floats, device: torch.device) -> Index:
    if device.type == "cuda" and not has_gpu_faiss():
        return TorchIndex(keys, device)
    index: Index = _filled(faiss.IndexFlatIP(keys.shape[1]), keys, device)
    return index


def approximate_index(
    keys: Floats, queries: Floats, k: int, wanted: float, device: torch.device
) -> tuple[Index, float]:
    """An inverted file, searched more widely until it has the wanted recall; and that recall."""
    size, width = keys.shape
    lists = min(int(size**0.5), size // LEAST_LIST)
    on_gpu = device.type == "cuda"
    if lists < 16 or (on_gpu and not has_gpu_faiss()):
        return exact_index(keys, device), 1.0
    sample = thinned(queries, RECALL_QUERIES)
    checked = min(k, RECALL_K)
    bar = TorchIndex(keys, device).search(sample, checked)[0][:, -1:]
    # Four-bit codes are scanned in registers, and the best of them are then measured exactly.
    codes = width // next(numbers for numbers in (4, 2, 1) if width % numbers == 0)
    recipe = f"IVF{lists},Flat" if on_gpu else f"IVF{lists},PQ{codes}x4fs,RFlat"
    index = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    index.train(np.ascontiguousarray(keys[:: max(1, size // (LEAST_LIST * lists))]))
    index = _filled(index, keys, device)
    probes, most = 8, min(lists, MOST_GPU_PROBES)
    while True:
        if on_gpu:
            index.nprobe = min(probes, most)
        else:
            faiss.extract_index_ivf(index).nprobe = min(probes, most)
            index.k_factor = max(1.0, (40 + probes) / k)
        recall = float(np.mean(index.search(sample, k)[0][:, :checked] >= bar - 1e-5))
        if recall >= wanted:
            return index, recall
        if probes >= most:
            return exact_index(keys, device), 1.0
        probes = probes * 3 // 2


def _filled(index: Any, keys: Floats, device: torch.device) -> Any:
    if device.type == "cuda":
        torch.cuda.empty_cache()
        index = faiss.index_cpu_to_gpu(_gpu_resources(), torch.cuda.current_device(), index)
    index.add(keys)
    return index


@cache
def _gpu_resources() -> Any:
    return faiss.StandardGpuResources()

"""A job's model and starting vectors."""

import os
from inspect import signature
from pkgutil import resolve_name
from typing import cast

import torch
from torch import Tensor

from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.neural.dgl_adapter import DglAdapter
from kgalign.neural.encoder import Encoder
from kgalign.neural.joint import JointGraph
from kgalign.neural.plugins import installed_models
from kgalign.neural.settings import NeuralSettings, PluginSettings

SPREAD, NEAR_ZERO = 0.05, 0.1


def build_model(settings: NeuralSettings, graph: JointGraph) -> Encoder:
    if not isinstance(settings, PluginSettings):
        return cast(Encoder, resolve_name(settings.model)(settings, graph))
    os.environ.setdefault("DGLBACKEND", "pytorch")  # Or importing DGL writes to the home folder.
    try:
        installed = resolve_name(installed_models()[settings.method])
    except ModuleNotFoundError as error:
        advice = " Install kgalign with the `dgl` extra." if error.name == "dgl" else ""
        cause = f"The {settings.method} model needs {error.name}, which is not installed.{advice}"
        raise InputError(cause, part="config") from None
    native = isinstance(installed, type) and issubclass(installed, Encoder)
    arguments = (settings, graph) if native else (settings.dimension, settings.dimension)
    try:
        signature(installed).bind(*arguments, **settings.model_options)
    except TypeError as error:
        raise InputError(f"model_options: {error}.", part="config") from None
    model: Encoder = installed(*arguments, **settings.model_options)
    return model if native else DglAdapter(model, settings.layers, graph.relations)


def initial_vectors(settings: NeuralSettings, graph: JointGraph, seeds: Indices) -> Tensor:
    """(nodes, dimension)"""
    vectors = torch.empty(graph.nodes, settings.dimension).uniform_(-SPREAD, SPREAD)
    if settings.initialisation == "names":
        from kgalign.neural.names import start_from_names

        start_from_names(vectors, graph.task, settings)
    elif settings.seed_start:
        shared = settings.seed_start * vectors[seeds[:, 0]]
        vectors *= NEAR_ZERO
        vectors[seeds[:, 0]] = vectors[seeds[:, 1]] = shared
    return vectors

"""Graphs and alignments as the named arrays of an array file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from kgalign.alignment import Alignment, Answers, Candidates
from kgalign.answer import SIDES
from kgalign.graph.graph import Graph
from kgalign.graph.report import ReadingReport
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.settings import Settings
from kgalign.store.array_file import nested, under
from kgalign.summary import Summary
from kgalign.task import Beliefs, Pairs, Task

_BELIEF_ARRAYS = ("probability", "source_dangling", "target_dangling")


def pack_graph(graph: Graph) -> dict[str, Any]:
    report = graph.report.model_dump(mode="json")
    return _fields(graph) | {"entities": int(graph.entities), "report": report}


def unpack_graph(values: Mapping[str, Any]) -> Graph:
    return Graph(**{**values, "report": ReadingReport.model_validate(values["report"])})


def pack_alignment(alignment: Alignment) -> dict[str, Any]:
    """Give the graphs, the answers, the settings that explanations need, and the scorer.

    `beliefs.arrays` and `beliefs.evidence` are files of their own.
    """
    beliefs, settings = alignment.beliefs, alignment.settings
    kind = EvidenceSettings if isinstance(settings, EvidenceSettings) else Settings
    values = {
        "settings": settings.model_dump(mode="json", include=set(kind.model_fields)),
        "summary": alignment.summary.model_dump(mode="json"),
        "warnings": alignment.warnings,
        "rankings": alignment.rankings,
        "seeds": alignment.task.seeds,
        **nested("pairs", _fields(beliefs.pairs)),
        **nested("scores", {str(ranking): scores for ranking, scores in beliefs.scores.items()}),
        **beliefs.scorer,
        **nested("beliefs", {name: getattr(beliefs, name) for name in _BELIEF_ARRAYS}),
    }
    for side in SIDES:
        answers = alignment.side(side)
        values |= nested(f"{side}.graph", pack_graph(answers.graph))
        values |= nested(f"{side}.answers", _fields(answers, "graph", "candidates"))
        for ranking, candidates in answers.candidates.items():
            values |= nested(f"{side}.{ranking}", _fields(candidates))
    return values


def unpack_alignment(values: Mapping[str, Any]) -> Alignment:
    source, target = (
        Answers(
            graph=unpack_graph(under(f"{side}.graph", values)),
            candidates={r: Candidates(**under(f"{side}.{r}", values)) for r in values["rankings"]},
            **under(f"{side}.answers", values),
        )
        for side in SIDES
    )
    scores: Any = under("scores", values)
    kind = EvidenceSettings if "names" in values["settings"] else Settings
    return Alignment(
        source=source,
        target=target,
        settings=kind.model_validate(values["settings"]),
        summary=Summary.model_validate(values["summary"]),
        warnings=values["warnings"],
        task=Task(source.graph, target.graph, values["seeds"]),
        beliefs=Beliefs(
            Pairs(**under("pairs", values)),
            scores=scores,
            scorer=nested("scorer", under("scorer", values)),
            **under("beliefs", values),
        ),
    )


def _fields(instance: Any, *but: str) -> dict[str, Any]:
    return {f.name: getattr(instance, f.name) for f in fields(instance) if f.name not in but}

"""What a user asks to have aligned: the options that `align` and `submit` share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from kgalign.errors import InputError
from kgalign_cli.options import parse_assignments
from kgalign_cli.output import check_output

if TYPE_CHECKING:
    from kgalign.formats.exports import ExportOptions

File = Path | None
Files = list[Path] | None
Text = str | None
FILTERS = ("side", "verdict", "min_probability", "source_base", "target_base")


def _input(text: str) -> Any:
    return Option(help=text, rich_help_panel="More input")


def _output(text: str) -> Any:
    return Option(help=text, rich_help_panel="Output")


@dataclass(frozen=True, kw_only=True)
class Order:
    source: Annotated[File, Argument(help="The source graph: RDF, triples or records.")] = None
    target: Annotated[File, Argument(help="The target graph.")] = None
    out: Annotated[Path, Option(help="Where to write the export, or - for standard output.")]
    seeds: Annotated[File, Option(help="Links that are already known.")] = None
    gold: Annotated[File, Option(help="Links to measure against.")] = None
    gold_complete: Annotated[
        bool, Option("--gold-complete", help="Count every match that the gold lacks as wrong.")
    ] = False
    method: Annotated[Text, Option(help="The method; auto by default.")] = None
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting, such as top_k=5. Repeatable."),
    ] = None
    decisions: Annotated[File, _input("Decisions from a review, as a job exports them.")] = None
    dataset: Annotated[File, _input("A benchmark's folder or zip, instead of the graphs.")] = None
    split: Annotated[Text, _input("Which of the benchmark's tasks, such as zh_en.")] = None
    dangling_source: Annotated[File, _input("Source ids with no counterpart, to measure by.")] = (
        None
    )
    dangling_target: Annotated[File, _input("The same for the target.")] = None
    source_file: Annotated[Files, _input("Another file of the source graph. Repeatable.")] = None
    target_file: Annotated[Files, _input("The same for the target.")] = None
    source_attributes: Annotated[Files, _input("A table of source id, attribute, literal.")] = None
    target_attributes: Annotated[Files, _input("The same for the target.")] = None
    format: Annotated[
        str, _output("candidates, links, csv, sameas, sssom, alignment, parquet or neo4j.")
    ] = "candidates"
    side: Annotated[Text, _output("Only source or target answers.")] = None
    verdict: Annotated[Text, _output("Only matched, dangling or uncertain.")] = None
    min_probability: Annotated[float | None, _output("Only what is at least this likely.")] = None
    source_base: Annotated[Text, _output("Makes IRIs of source ids that are not.")] = None
    target_base: Annotated[Text, _output("The same for the target.")] = None

    @property
    def config(self) -> dict[str, Any]:
        split = {"split": self.split} if self.split else {}
        complete = {"gold_complete": True} if self.gold_complete else {}
        return parse_assignments(self.assignments or [], self.method) | split | complete

    @property
    def filters(self) -> dict[str, Any]:
        return {name: value for name in FILTERS if (value := getattr(self, name)) is not None}

    @property
    def files(self) -> list[tuple[str, Path]]:
        """Each with its part of `POST /jobs`."""
        files = []
        for field in fields(self):
            value = None if field.name == "out" else getattr(self, field.name)
            paths = [
                p for p in (value if isinstance(value, list) else [value]) if isinstance(p, Path)
            ]
            files += [(field.name.removesuffix("_file"), path) for path in paths]
        return files

    def paths(self, part: str) -> list[Path]:
        return [path for name, path in self.files if name == part]

    def check(self) -> "ExportOptions":
        """Refuse now what would fail only after the work was done."""
        from kgalign.formats.exports import ExportOptions, find_export
        from kgalign.settings import checked

        graphs = any(part.startswith(("source", "target")) for part, _ in self.files)
        if graphs if self.dataset else not (self.source and self.target):
            raise InputError("Give either a source and a target, or --dataset.")
        find_export(self.format)
        check_output(self.out, [path for _, path in self.files])
        return checked(ExportOptions, self.filters)


def taking_order(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of Order in place of the command's last parameter."""
    own = list(signature(command).parameters.values())[:-1]
    shared = signature(Order).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        command(*(values[each.name] for each in own), Order(**{n: values[n] for n in shared}))

    parameters = [*own, *shared.values()]
    vars(run)["__signature__"] = signature(command).replace(parameters=parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run

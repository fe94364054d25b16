"""The `kgalign` command: a module for each subcommand."""

import gc
import sys

import typer

from kgalign.errors import InputError
from kgalign_cli.align import align
from kgalign_cli.demo import demo
from kgalign_cli.generate import generate
from kgalign_cli.keys import keys
from kgalign_cli.migrate import migrate
from kgalign_cli.serve import serve
from kgalign_cli.submit import submit
from kgalign_cli.worker import worker, workers

app = typer.Typer(
    help="Align two knowledge graphs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (align, submit, serve, worker, workers, migrate, demo, generate):
    app.command()(command)
app.add_typer(keys)


def main() -> None:
    # Imports make many lasting objects, which the collector would otherwise scan again and again.
    gc.set_threshold(100_000)
    try:
        app()
    except InputError as error:
        print(f"kgalign: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(2)
    finally:
        # Python would search them all for garbage several times more on its way out.
        gc.freeze()

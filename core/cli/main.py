"""The entry point of earmark-cli.

Commands import what they need when they run, so that `--help` is instant. A command's docstring is its help text.
"""

import io
import sys

import typer

from ..common.errors import EarmarkError, UsageError
from . import evaluate_command, model_commands, project_commands, report_commands, scan_command, vocode_command
from .console import say

app = typer.Typer(
    help="Earmark without a window: import, evaluate, train and classify brief sounds.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(project_commands.demo)
app.command("import")(project_commands.import_)
app.command()(project_commands.export)
app.command()(evaluate_command.evaluate)
app.command()(model_commands.train)
app.command()(model_commands.classify)
app.command()(scan_command.scan)
app.command()(vocode_command.vocode)
app.command()(report_commands.compare)
app.command()(report_commands.sweep)
app.command()(report_commands.study)
app.command()(model_commands.methods)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit with 0 when done, 1 on failure or if some inputs were skipped, and 2 on wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="earmark-cli")
    except UsageError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except EarmarkError as error:
        say(f"Error: {error}")
        sys.exit(1)

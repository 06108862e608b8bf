"""Runs `ref-memory` in the test's own process."""

from typer.testing import CliRunner

from ref_memory_ros.cli.main import app


def run(*words):
    """Gives what the command printed. Its errors are raised."""
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout

"""The manual's links lead somewhere and its examples work. docs/testing.md gives the convention."""

import ast
import json
import re
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import typer.main
import yaml
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELL, DATA = ("bash", "sh"), ("text", "json", "jsonl", "yaml", "csv")
# These end by themselves, and use neither ROS nor a network.
RUNNABLE = re.compile(r"make try\b|ref-memory (try|ground|memory|study)\b(?!.*--(robot|webcam))")
NEEDS = re.compile(r"\bneeds?\b(?! (no|neither|nothing)\b)", re.IGNORECASE)
RUN_BY = re.compile(r"<!-- Run by (\S+)::(\w+) -->")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Block:
    language: str
    text: str
    lead: str  # The paragraph or the comment just before it.
    transcript: str = ""  # The blocks of `>` lines that follow it.

    @property
    def is_excused(self):
        return bool(NEEDS.search(" ".join(self.lead.split())) or RUN_BY.search(self.lead))

    @property
    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline(page, *kinds):
    return [each for token in tokens(page) for each in token.children or [] if each.type in kinds]


def blocks(page):
    found, lead = [], ""
    for token in tokens(page):
        if token.type in ("inline", "html_block"):
            lead = token.content
        elif token.type in ("fence", "code_block"):
            if token.info == "text" and token.content.startswith(">"):
                found[-1].transcript += token.content
            else:
                found.append(Block(token.info, token.content, lead))
            lead = ""
    return found


def examples(page):
    return [each for each in blocks(page) if each.language not in DATA and not each.is_excused]


def anchors(page):
    pairs = pairwise(tokens(page))
    titles = [title.content for start, title in pairs if start.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    for token in inline(page, "link_open", "image"):
        url = urlsplit(token.attrs.get("href") or token.attrs["src"])
        if not url.scheme:
            yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


@each_page
def test_every_link_leads_somewhere(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()


def test_the_source_names_only_pages_that_exist():
    folders = ("ref_memory_ros", "test", "config", "launch", "msg", "srv", "action")
    suffixes = (".py", ".yaml", ".msg", ".srv", ".action", ".js", ".html")
    missing = [
        f"{path.relative_to(ROOT)} names {name}"
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in suffixes
        for name in re.findall(r"docs/[\w-]+\.md", path.read_text())
        if not (ROOT / name).exists()
    ]
    assert missing == []


def unknown_words(words):
    """The words after `ref-memory` that are no subcommand, option or setting."""
    command, rest = typer.main.get_command(app), list(words)
    while rest and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z\d-]*", rest[0]):
        if (command := command.commands.get(rest.pop(0))) is None:
            return words
    known = {"--help", *(flag for it in command.params for flag in (*it.opts, *it.secondary_opts))}
    flags = [word.partition("=")[0] for word in rest if re.match(r"--?[a-z]", word)]
    names = [value.partition("=")[0] for flag, value in pairwise(rest) if flag == "--set"]
    return {*flags, *names} - known - {"NAME", *NodeSettings.model_fields}


@each_page
def test_every_command_line_names_only_what_exists(page):
    """This holds for the commands that cannot be run here too, and for those inside a sentence."""
    lines = [words for it in blocks(page) if it.language in SHELL for words in it.commands]
    lines += [each.content.split() for each in inline(page, "code_inline")]
    for words in lines:
        if "ref-memory" in words:
            assert not unknown_words(words[words.index("ref-memory") + 1 :]), words
        elif words[:3] == ["ros2", "launch", "ref_memory_ros"]:
            source = (ROOT / "launch" / words[3]).read_text()
            names = [word.partition(":=")[0] for word in words if ":=" in word]
            assert all(f'"{name}"' in source for name in names), words
        elif words[0] == "make" and len(words) > 1:
            assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text(), words


@each_page
def test_every_block_is_run_or_says_what_it_needs(page):
    for block in blocks(page):
        assert block.language in (*SHELL, *DATA, "python"), f"Name its language:\n{block.text}"
        if named := RUN_BY.search(block.lead):
            assert f"def {named[2]}(" in (ROOT / named[1]).read_text()
        elif block.language in SHELL and not block.is_excused:
            for line in map(shlex.join, block.commands):
                assert RUNNABLE.match(line), f"Say before the block what this needs: {line}"
        elif block.language == "python":
            ast.parse(block.text)
        elif block.language == "json":
            json.loads(block.text)
        elif block.language == "yaml" and "/**" in (document := yaml.safe_load(block.text)):
            parse_settings(NodeSettings, document["/**"]["ros__parameters"])


def turns(transcript):
    """Each typed line, with the opening words and the object numbers of its reply.

    The rest of the wording hangs on thresholds, and so on the processor's arithmetic.
    """
    parts = (each.partition("\n") for each in re.split(r"(?m)^> ?", transcript)[1:])
    return [
        (typed, reply.split()[:2], set(re.findall(r"object (\d+)", reply)))
        for typed, _, reply in parts
    ]


def run_command(words, transcript):
    assert RUNNABLE.match(shlex.join(words)), f"This cannot be run here: {words}"
    if words[0] == "make":
        dry_run = ["make", "--no-print-directory", "-n", "-o", "setup", *words[1:]]
        words = shlex.split(subprocess.check_output(dry_run, cwd=ROOT, text=True))
    typed = "".join(f"{line}\n" for line, *_ in turns(transcript))
    result = CliRunner().invoke(app, words[1:], input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    if transcript:
        assert turns(result.stdout) == turns(transcript), result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_work_as_written(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in examples(page):
        if block.language == "python":
            exec(compile(block.text, page.name, "exec"), names)
            printed = capsys.readouterr().out.splitlines()
            assert set(re.findall(r"# Prints: (.*)", block.text)) <= set(printed), printed
        else:
            for words in block.commands:
                run_command(words, block.transcript)


def test_no_step_of_the_tutorials_story_is_left_unrun():
    tutorial = ROOT / "docs" / "tutorial.md"
    story = [block for block in blocks(tutorial) if block.transcript]
    assert len(story) == 2
    assert all(block in examples(tutorial) for block in story)

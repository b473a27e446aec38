"""The manual's examples run, and its links and flags exist."""

import inspect
import re
import shlex
import shutil
import textwrap

import pytest
from absl import flags

import fdtn_tf
from fdtn_tf import catalog, interpolators, layers, models
from fdtn_tf.cli import evaluate, export, parsing, predict, retime, train
from fdtn_tf.runtime.between import Between
from fdtn_tf.runtime.predictor import Predictor
from fdtn_tf.runtime.stream import Stream
from tests.helpers import ROOT, pan, write_video

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("datasets/*/*.md")]
PAGES += ROOT.glob("fdtn_tf/presets/*/*.md")
COMMANDS = {
    "train": train,
    "export": export,
    "predict": predict,
    "retime": retime,
    "evaluate": evaluate,
}


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [textwrap.dedent(block) for block in found]


def parsed(command, arguments):
    command.define(values := flags.FlagValues())
    parsing.parse(values, arguments, command.POSITIONALS)
    return values


GUIDES = sorted(page for page in PAGES if page.parent.name != "recipes")  # See test_recipes.py.
WITH_CODE = [page for page in GUIDES if blocks(page, "python")]


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch, web_model):
    monkeypatch.chdir(tmp_path)
    for rows in ("ARCHITECTURES", "DATASETS"):  # An example may register its own.
        monkeypatch.setattr(catalog, rows, dict(getattr(catalog, rows)))
    write_video(tmp_path / "clip.mp4", pan(8))
    shutil.copyfile(web_model, "app.tflite")
    exec("\n".join(blocks(page, "python")), {})


def test_commands_parse(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    found = re.findall(rf"(?:fdtn|python) ({'|'.join(COMMANDS)})(?:\.py)?(.*)", text)
    assert {name for name, _ in found} == set(COMMANDS)
    for name, arguments in found:
        if "--plugin" not in arguments:  # Its flags are defined by the page's own code.
            parsed(
                COMMANDS[name],
                shlex.split(arguments.replace("$data", "").split("|")[0], comments=True),
            )


def test_the_reference_has_every_public_name_with_its_arguments():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    for module in (fdtn_tf, layers, models, interpolators):
        assert [name for name in module.__all__ if not re.search(rf"[`.]{name}[`(]", text)] == []
    functions = [getattr(fdtn_tf, name) for name in fdtn_tf.__all__ if name.islower()]
    for kind in (Predictor, Stream, Between):
        members = inspect.getmembers(kind, inspect.isfunction)
        functions += [member for name, member in members if not name.startswith("_")]
    for function in functions:
        arguments = [
            "**" * (each.kind is each.VAR_KEYWORD) + each.name
            for each in inspect.signature(function).parameters.values()
            if each.name != "self"
        ]
        assert f"`{function.__name__}({', '.join(arguments)})`" in text


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        links = re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("dataset", catalog.DATASETS)
def test_a_data_set_has_a_card_and_sound_flagfiles(dataset):
    folder = ROOT / "datasets" / dataset
    assert (folder / "README.md").is_file()
    for file in folder.glob("*.flags"):
        values = parsed(train, [f"--flagfile={file}"])
        assert catalog.configure(**parsing.given(values, values)).data.dataset == dataset

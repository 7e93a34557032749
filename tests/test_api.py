"""The API reference lists exactly the public names."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

import netkin

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
TEXT = PAGE.read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## `(.+?)`$(.*?)(?=^## |\Z)", TEXT, re.MULTILINE | re.DOTALL))
PACKAGES = [name for name in netkin.__all__ if inspect.ismodule(getattr(netkin, name))]
MODULES = ["netkin", *(f"netkin.{name}" for name in PACKAGES)]


def public(module):
    module = importlib.import_module(module)
    items = {name: getattr(module, name) for name in module.__all__}
    return {name: item for name, item in items.items() if not inspect.ismodule(item)}


@pytest.mark.parametrize("module", MODULES)
def test_the_page_lists_the_public_names_and_no_others(module):
    listed = set(re.findall(r"`(\w+)`", SECTIONS[module])) - {"ValueError"}
    assert listed == set(public(module))


def test_the_page_links_to_pages_that_exist():
    links = set(re.findall(r"\]\((.+?\.md)", TEXT))
    assert links
    assert links <= {page.name for page in PAGE.parent.iterdir()}


def test_every_class_that_is_returned_is_public():
    items = [item for module in MODULES for item in public(module).values()]
    returned = [item.__annotations__.get("return") for item in items if inspect.isfunction(item)]
    for result in filter(inspect.isclass, items):
        returned += [
            kind for name, kind in inspect.get_annotations(result).items() if name[0] != "_"
        ]
    ours = set(re.findall(r"netkin\.[\w.]*\.(\w+)", str(returned)))
    assert "Comparison" in ours
    assert ours <= {item.__name__ for item in items if inspect.isclass(item)}

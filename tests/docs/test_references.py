"""Checks that the links, repository paths and Python names in the documentation exist."""

import ast
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

PROJECT_ROOT = Path(__file__).parents[2]
PAGES = [
    *(PROJECT_ROOT / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md")),
    *sorted(PROJECT_ROOT.glob("docs/*.md")),
]
SOURCE_DIRECTORIES = "benchmarks|cli|client|common|deploy|docs|gateway|scripts|services|tests|[.]ci|[.]github"
REFERENCE_PATTERN = re.compile(
    rf"(?<![\w./-])(?P<path>(?:{SOURCE_DIRECTORIES}|plateclick_[a-z]+|plateclick)/[\w./-]*)(?:::(?P<name>[\w.]+))?"
)

parametrize_pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def parse_page(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def iter_tokens(page):
    for token in parse_page(page):
        yield token
        yield from token.children or []


def list_anchors(page):
    """Return the anchor that GitHub generates for each heading of `page`."""
    tokens = parse_page(page)
    headings = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def iter_relative_links(page):
    """Yield the target path and the anchor of each relative link or image in `page`."""
    for token in iter_tokens(page):
        target = token.attrs.get("href") or token.attrs.get("src")
        if target and not (url := urlsplit(target)).scheme:
            yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def resolve_path(path):
    """A path starts either at the repository root or at a top-level Python package."""
    package_parents = [".", "cli", "client", "common", "gateway", "services/*"]
    matches = (match for parent in package_parents for match in PROJECT_ROOT.glob(f"{parent}/{path}"))
    return next(matches, None)


def iter_defined_names(node, prefix=""):
    """Yield the functions, classes and variables that a module defines, with members as `Class.member`."""
    for statement in node.body:
        match statement:
            case ast.ClassDef(name=name):
                yield prefix + name
                yield from iter_defined_names(statement, f"{prefix}{name}.")
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.TypeAlias(name=ast.Name(id=name))
            ):
                yield prefix + name


def is_valid_reference(path, name):
    resolved_path = resolve_path(path)
    if resolved_path is None:
        return False
    return name is None or name in iter_defined_names(ast.parse(resolved_path.read_text("utf-8")))


@parametrize_pages
def test_relative_links_and_anchors_resolve(page):
    broken_links = [
        f"{path}#{anchor}"
        for path, anchor in iter_relative_links(page)
        if not path.exists() or (anchor and anchor not in list_anchors(path))
    ]
    assert broken_links == []


@parametrize_pages
def test_repository_paths_and_python_names_exist(page):
    code_blocks = [token.content for token in iter_tokens(page) if token.type in ("code_inline", "fence")]
    references = [match for code in code_blocks for match in REFERENCE_PATTERN.finditer(code)]
    assert [match[0] for match in references if not is_valid_reference(match["path"], match["name"])] == []


def test_readme_links_to_every_page():
    readme = PROJECT_ROOT / "README.md"
    linked_paths = {path.resolve() for path, _ in iter_relative_links(readme)}
    assert [page.name for page in PAGES if page != readme and page.resolve() not in linked_paths] == []

"""Finds the targets of links, and recognizes those that lead to another recipe."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from plateclick_recipes.imports.parsing.aliases import lookup_alias

_HTML_LINK = re.compile(r"""<a\s[^<>]{0,500}?\bhref=["']?([^"'\s<>]+)""", re.I)
_MARKDOWN_LINK = re.compile(r"(?<!!)\[[^\[\]]{1,200}\]\(([^()\s]+)")
_PAGE_SUFFIXES = ("", ".md", ".markdown", ".html", ".htm", ".php", ".aspx", ".json", ".cook")


def find_html_link_targets(text: str) -> list[str]:
    return _HTML_LINK.findall(text) if "<" in text else []


def find_markdown_link_targets(text: str) -> list[str]:
    return _MARKDOWN_LINK.findall(text) if "](" in text else []


def find_linked_recipe(target: str, page_url: str | None) -> str | None:
    """Return the file stem or URL slug of `target` if it is probably a recipe, and not a shop or an article.

    That is any other page of the same site or directory, and a page of another site whose path says "recipe".
    """
    try:
        url = urlsplit(target)
        page_host = urlsplit(page_url or "").netloc
    except ValueError:
        return None
    path = PurePosixPath(unquote(url.path))
    if url.scheme not in ("", "http", "https") or not path.stem or path.suffix.lower() not in _PAGE_SUFFIXES:
        return None
    if "non_recipe_directory" in lookup_alias("words", path.parent.name):
        return None
    is_same_site = url.netloc.removeprefix("www.") in ("", page_host.removeprefix("www."))
    if not is_same_site and not any("recipe" in lookup_alias("words", word) for word in re.findall(r"\w+", str(path))):
        return None
    return (path.stem in ("index", "recipe") and path.parent.name) or path.stem

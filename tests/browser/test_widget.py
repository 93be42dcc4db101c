"""The widget embedded on another origin, in a page with its own CSS and Content-Security-Policy."""

import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

from plateclick_client.schemas.recommendations import ReasonCode
from tests.browser.page_helpers import answer_rounds, get_button, get_title, wait_for_round
from tests.support.samples import build_recipes
from tests.support.server import RunningServer, run_embedded_server

SERVER_IN_DOCS = "https://taste.example.com"
TOKEN_IN_DOCS = "USER_TOKEN"
DOCS_PATH = Path(__file__).parents[2] / "docs" / "web-ui.md"
DOCS_EXAMPLE = re.search(r"```html\n(.*?)```", DOCS_PATH.read_text("utf-8"), re.S)[1]
CONFLICTING_CSS = """
html { font-size: 62.5% } * { font: italic 40px/3 monospace !important; color: lime !important; letter-spacing: 9px }
button, h1, .dish { display: none } :root { --page: red; --ink: red } body { margin: 0 } input { width: 90% }
"""
EVENT_LISTENER_SCRIPT = """
window.receivedEvents = [];
for (const name of ["profile", "error"]) {
    addEventListener(`plateclick-${name}`, (event) => receivedEvents.push(event.detail));
}
"""


@dataclass
class HostSite:
    directory: Path
    origin: str
    server: RunningServer


class NoCacheRequestHandler(SimpleHTTPRequestHandler):
    """Disables caching, because Last-Modified cannot distinguish two writes within one second."""

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()


@contextmanager
def serve_directory(directory):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(NoCacheRequestHandler, directory=directory)) as http_server:
        threading.Thread(target=http_server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http_server.server_port}"
        http_server.shutdown()


@pytest.fixture(scope="module")
def host_site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("host-site")
    with (
        serve_directory(directory) as origin,
        run_embedded_server(tmp_path_factory.mktemp("server"), cors_origins=[origin]) as server,
    ):
        server.api.upsert_recipes(build_recipes(12))
        yield HostSite(directory, origin, server)


@pytest.fixture
def open_host_page(page, host_site, request):
    directory, server = host_site.directory, host_site.server
    page.add_init_script(EVENT_LISTENER_SCRIPT)

    def open_page(origin=host_site.origin, token=None, style="", script="", attributes=""):
        token = token or server.api.create_user_client(request.node.name).secret
        widget_html = DOCS_EXAMPLE.replace(SERVER_IN_DOCS, server.url).replace(
            f'{TOKEN_IN_DOCS}"', f'{token}" {attributes}'
        )
        policy = f"default-src 'self' {server.url}; script-src 'unsafe-inline' 'self' {server.url}"
        (directory / "host.css").write_text(style)
        (directory / "index.html").write_text(
            f'<!doctype html><meta charset="utf-8"><meta http-equiv="content-security-policy" content="{policy}">'
            f'<link rel="stylesheet" href="host.css"><input autofocus>{widget_html}<script>{script}</script>',
            "utf-8",
        )
        page.goto(origin)

    return open_page


def get_computed_styles(locator, *property_names):
    return locator.evaluate("(element, names) => names.map(name => getComputedStyle(element)[name])", property_names)


def test_widget_runs_quiz_cross_origin_and_dispatches_profile_event(page, open_host_page, host_site, request):
    open_host_page()
    expect(get_button(page, "Start the quiz")).to_be_visible()
    expect(page.locator("body > input")).to_be_focused()
    get_button(page, "Start the quiz").click()
    get_button(page, "I eat everything").click()
    first_round_ids = wait_for_round(page, 1)
    page.locator("body > input").press_sequentially("1u\n")
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)
    get_title(page).focus()
    assert answer_rounds(page, "salmon", 4)[: len(first_round_ids)] == first_round_ids
    profile = host_site.server.api.request_json("GET", f"/v1/users/{request.node.name}/profile")
    assert page.evaluate("receivedEvents") == [profile]
    assert page.locator(".dish img").first.evaluate("image => image.decode().then(() => true)")


def test_widget_is_isolated_from_host_css_and_applies_theme_variables(page, open_host_page):
    property_names = ("font", "color", "letterSpacing", "display", "height")
    open_host_page()
    default_styles = get_computed_styles(get_title(page), *property_names)
    open_host_page(
        style=CONFLICTING_CSS + "plateclick-quiz { --plateclick-accent: rgb(0, 80, 160); --plateclick-radius: 0px }"
    )
    assert get_computed_styles(get_title(page), *property_names) == default_styles
    assert get_computed_styles(get_button(page, "Start"), "backgroundColor", "borderRadius") == [
        "rgb(0, 80, 160)",
        "0px",
    ]
    page.locator("plateclick-quiz").evaluate("quiz => quiz.setAttribute('theme', 'dark')")
    assert get_computed_styles(page.locator(".root"), "backgroundColor") == ["rgb(27, 22, 19)"]


def test_every_ui_string_can_be_overridden(page, open_host_page, host_site):
    """Replace every string with "§", and check that the only Latin letters left come from the catalog.

    The locale is Japanese, so that weekday names contain none.
    """
    open_host_page()
    page.locator("plateclick-quiz").evaluate(
        """async (quiz, [server, reasons]) => {
            const { STRINGS } = await import(`${server}/static/parts/strings.js`);
            const { ALLERGENS, DIETS } = await import(`${server}/static/parts/limits.js`);
            const names = [...ALLERGENS, ...DIETS].map((name) => `name.${name}`);
            const keys = [...Object.keys(STRINGS), ...names, ...reasons.map((code) => `reason.${code}`)];
            quiz.strings = { ...Object.fromEntries(keys.map((key) => [key, "§"])), locale: "ja" };
        }""",
        [host_site.server.url, get_args(ReasonCode)],
    )

    def get_untranslated_text(selector):
        expect(page.locator(selector)).to_be_visible()
        texts = page.locator(".root").evaluate(
            "root => [...root.querySelectorAll('*')].flatMap((e) => [e.textContent, e.ariaLabel, e.placeholder])"
        )
        return re.sub("(?i)" + "|".join(catalog_words), "", " ".join(filter(None, texts)))

    catalog_text = "beef chicken tofu salmon lentil chocolate curry pie onion meaty seafood sweet spicy baked"
    catalog_words = [*catalog_text.split(), "200 g"]
    untranslated_text = ""
    expect(get_title(page)).to_have_text("§")
    for screen in (".welcome", ".limits"):
        untranslated_text += get_untranslated_text(screen)
        page.locator(".primary").click()
    for index in range(4):
        untranslated_text += get_untranslated_text(f"progress[value='{index}']")
        page.keyboard.press("1")
        if index < 2:
            page.keyboard.press("Enter")
    for index, panel in enumerate((".feed", ".taste", ".week")):
        page.locator(".tabs button").nth(index).click()
        untranslated_text += get_untranslated_text(panel)
    page.locator(".dish").first.click()
    assert re.findall("[A-Za-z]+", untranslated_text + get_untranslated_text("dialog")) == []


def test_strings_can_be_set_before_script_loads(page, open_host_page):
    open_host_page(
        script="document.querySelector('plateclick-quiz').strings = { 'welcome.title': 'On *mange* <b>quoi</b> ?' }"
    )
    expect(get_title(page)).to_have_text("On mange <b>quoi</b> ?")
    expect(get_title(page).locator("em")).to_have_text("mange")


def test_disallowed_origin_error_names_cors_setting_and_origin(page, open_host_page, host_site):
    with serve_directory(host_site.directory) as other_origin:
        open_host_page(origin=other_origin)
        expect(page.get_by_role("alert")).to_contain_text(f"Add {other_origin} to PLATECLICK_CORS_ORIGINS")
        assert page.evaluate("receivedEvents")[0]["status"] == 403


def test_unreachable_server_is_not_reported_as_cors_error(page, open_host_page):
    open_host_page()
    expect(get_button(page, "Start the quiz")).to_be_visible()
    page.route(re.compile("/v1/|/healthz"), lambda route: route.abort())
    get_button(page, "Start the quiz").click()
    expect(page.get_by_role("alert")).to_contain_text("can’t reach the server")


def test_api_key_is_rejected_as_token(page, open_host_page, host_site):
    open_host_page(token=host_site.server.api.secret)
    expect(page.get_by_role("alert")).to_contain_text("was given a key")


def test_invalid_token_dispatches_error_event_and_can_be_replaced(page, open_host_page, host_site):
    user_client = host_site.server.api.create_user_client("renewed")
    open_host_page(token=user_client.secret + "x", attributes="skip-limits")
    expect(get_title(page)).to_contain_text("link")
    assert page.evaluate("receivedEvents")[0]["status"] == 401
    page.locator("plateclick-quiz").evaluate("(quiz, token) => quiz.setAttribute('token', token)", user_client.secret)
    get_button(page, "Start the quiz").click()
    wait_for_round(page, 1)

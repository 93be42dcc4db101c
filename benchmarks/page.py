"""Measures the quiz page's latency in Chromium, from a tap until the next question, and then its images, are painted.

DIRECTORY contains a `recipes.jsonl`. The default is the starter menu. The embeddings are random vectors.
"""

import shutil
import statistics
from pathlib import Path
from typing import Annotated

import typer
from deployment import Mode, run_command, start_deployment
from playwright.sync_api import Locator, Page, sync_playwright

from plateclick.runtime.server import STARTER_MENU_PATH

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PHONE_OPTIONS = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
PRE_TAP_DELAY_MS = 100
POST_TAP_DELAY_MS = 500
"""After a shorter delay, the page would treat the next tap as the second tap of a double tap."""
RECORD_LATENCIES_SCRIPT = """screen => {
    const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    let tapTime;
    screen.addEventListener("pointerup", (event) => (tapTime = event.timeStamp));
    window.latencies = [];
    new MutationObserver(async () => {
        if (!screen.querySelector(".question")) return;
        const decodePromises = [...screen.querySelectorAll("img")].map((image) => image.decode());
        await waitForPaint();
        const questionLatency = performance.now() - tapTime;
        await Promise.all(decodePromises);
        await waitForPaint();
        latencies.push([questionLatency, performance.now() - tapTime]);
    }).observe(screen, { childList: true });
}"""


def tap_element(page: Page, target: Locator) -> None:
    """Tap by coordinates, because `Locator.tap` would run its actionability checks during the measured interval."""
    target.evaluate("element => element.scrollIntoView()")
    box = target.bounding_box()
    page.wait_for_timeout(PRE_TAP_DELAY_MS)
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_timeout(POST_TAP_DELAY_MS)


def time_quiz_page(page: Page, quiz_url: str) -> list[list[float]]:
    """Return, for each answer but the last, the milliseconds until the next question and its images were painted."""
    page.goto(quiz_url)
    tap_element(page, page.get_by_role("button", name="Start the quiz"))
    tap_element(page, page.get_by_role("button", name="I eat everything"))
    page.locator(".question").wait_for()
    page.locator(".screen").evaluate(RECORD_LATENCIES_SCRIPT)
    for answer_index in range(int(page.get_by_role("progressbar").get_attribute("max")) - 1):
        is_grid = page.locator(".grid").count()
        tap_element(page, page.locator(".dish").first)
        if is_grid:
            tap_element(page, page.get_by_role("button", name="Continue"))
        while page.evaluate("latencies.length") == answer_index:
            page.wait_for_timeout(POST_TAP_DELAY_MS)
    return page.evaluate("latencies")


def main(
    directory: Annotated[Path | None, typer.Argument()] = None,
    quizzes: int = 5,
    mode: Mode = Mode.EMBEDDED,
) -> None:
    samples = []
    with start_deployment(mode) as deployment:
        api = deployment.api
        run_command(deployment.env, "import", directory / "recipes.jsonl" if directory else STARTER_MENU_PATH)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS)
            for user_index in range(quizzes):
                api.put(f"/v1/users/{user_index}", json={})
                quiz_url = api.post(f"/v1/users/{user_index}/tokens", json={}).json()["quiz_url"]
                # A new browser context starts each user with an empty HTTP cache.
                with browser.new_context(**PHONE_OPTIONS) as context:
                    samples += time_quiz_page(context.new_page(), quiz_url)
    for label, latencies in zip(("question", "with its images"), zip(*samples, strict=True), strict=True):
        median_ms = statistics.median(latencies)
        p95_ms = statistics.quantiles(latencies, n=20, method="inclusive")[-1]
        print(
            f"{label:<18} median {median_ms:4.0f} ms, p95 {p95_ms:4.0f} ms, max {max(latencies):4.0f} ms, "
            f"{len(latencies)} taps"
        )


if __name__ == "__main__":
    typer.run(main)

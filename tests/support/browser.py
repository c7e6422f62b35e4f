"""Drive Chromium as a person would. It can reach no host."""

import contextlib
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

_OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-background-networking"]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@contextlib.contextmanager
def chromium():
    with sync_playwright() as driver:
        yield (browser := driver.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE))
        browser.close()


@contextlib.contextmanager
def opened(browser, file, address="", **options):
    """The page must write nothing to the console, and ask for nothing but itself."""
    url, messages, requests = Path(file).absolute().as_uri(), [], set()
    with browser.new_context(**{"viewport": {"width": 1400, "height": 950}, **options}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)  # only so that a broken test ends
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(url + address)
        yield page
    assert (messages, requests) == ([], {url})


def squares_in(place):
    """Return the words that a screen reader says of each square, by the square's name."""
    labels = place.locator("[data-square]").evaluate_all("squares => squares.map(each => each.ariaLabel)")
    return {name: words for name, *words in (label.split(", ") for label in labels)}


def board_in(place):
    return "".join(
        {"empty": "-", "black": "X", "white": "O"}[words[0]] for words in squares_in(place).values()
    )


def marked(page, mark):
    return [name for name, words in squares_in(page).items() if mark in words]


def values_on(page):
    return {name: word[6:] for name, words in squares_in(page).items() for word in words if "value" in word}


def column(page, title):
    """Return the cells under a heading of the list that is shown."""
    at = page.locator("th:visible").all_inner_texts().index(title)
    return page.locator(f"table:visible td:nth-child({at + 1})").all_inner_texts()


def matches(page):
    last_word = page.locator(":is(#games, #rows):visible [role=status]").inner_text().split()[-1]
    return 0 if last_word == "fits" else int(last_word)


def square(place, name):
    return place.locator(f"[data-square={name}]")


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()

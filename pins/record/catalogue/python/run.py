"""The operations that Playwright for Python adds to the catalogue of its driver.

The binding sends a few texts of its own, and other flags and options than the
Node client. Input and output are those of ../run.mjs.
"""

import json
import os
import sys

plan = json.load(sys.stdin)
sys.path.insert(0, os.path.dirname(plan["dir"]))
from playwright.sync_api import Error, expect, sync_playwright  # noqa: E402

MARKER_TITLE = "marker ran"
MARKER = f'document.title = "{MARKER_TITLE}"'


def same(actual, expected):
    assert actual == expected, f"got {actual!r}, not {expected!r}"


def fill(page):
    page.get_by_label("Name").fill("Ada")
    expect(page.get_by_test_id("name")).to_have_value("Ada")


def click(page):
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#log")).to_contain_text("click:save")


def check(page):
    page.get_by_text("Agree").check()
    expect(page.locator("#agree")).to_be_checked()


def drag(page):
    page.drag_and_drop("#source", "#zone")
    expect(page.locator("#log")).to_contain_text("drop:zone")


def upload(page):
    page.set_input_files("#file", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"text"})
    expect(page.locator("#log")).to_contain_text("file:a.txt")


OPERATIONS = {
    "page:read": {
        "all_inner_texts": lambda page: same(page.locator("h1").all_inner_texts(), ["Workbench"]),
        "all_text_contents": lambda page: same(page.locator("#fruit b").all_text_contents(), ["red"]),
        "title": lambda page: same(page.title(), "Workbench"),
        "inner_text": lambda page: same(page.inner_text("#hint"), "As on your card"),
        "query_selector_all": lambda page: same(len(page.query_selector_all("#many li")), 30),
        "get_property": lambda page: same(page.query_selector("h1").get_property("localName").json_value(), "h1"),
        "aria_snapshot": lambda page: expect(page.locator("#fruit")).to_match_aria_snapshot(page.locator("#fruit").aria_snapshot()),
        "expect": lambda page: expect(page).to_have_title("Workbench"),
        "screenshot": lambda page: same(page.screenshot(full_page=True)[1:4], b"PNG"),
    },
    "page:write": {
        "fill": fill,
        "click": click,
        "check": check,
        "drag_and_drop": drag,
        "select_option": lambda page: same(page.select_option("#size", label="Large"), ["l"]),
    },
    "page:write,file:upload": {"set_input_files": upload},
    "javascript:evaluate": {
        "evaluate": lambda page: page.evaluate(MARKER),
        "evaluate_all": lambda page: page.locator("h1").evaluate_all(f"() => {MARKER}"),
    },
}


def attempt(operation, page):
    try:
        operation(page)
    except Error as error:
        assert plan["scripts"] == "refuse" and "javascript:evaluate" in error.message, error.message
    same(page.title() == MARKER_TITLE, plan["scripts"] == "run")


def main():
    groups = {
        needs: named for needs, named in OPERATIONS.items()
        if plan["scripts"] != ("skip" if needs == "javascript:evaluate" else "run")
    }
    print(json.dumps({"total": sum(map(len, groups.values()))}), flush=True)
    with sync_playwright() as playwright:
        for needs, named in groups.items():
            headers = {"Authorization": f"Bearer {plan['token']}", "X-Pin-Needs": needs}
            browser = playwright.chromium.connect_over_cdp(plan["socket"], headers=headers)
            page = browser.contexts[0].pages[0]
            if plan["watch"]:
                page.context.new_cdp_session(page).send("Debugger.enable")
            for visit, (name, operation) in enumerate(named.items()):
                outcome = {"area": "Python", "name": name, "needs": needs, "scripted": needs == "javascript:evaluate"}
                try:
                    page.goto(f"{plan['site']}page.html#{visit}")
                    if outcome["scripted"]:
                        attempt(operation, page)
                    else:
                        operation(page)
                except (AssertionError, Error) as error:
                    outcome["error"] = str(error)
                print(json.dumps(outcome), flush=True)
            browser.close()


main()

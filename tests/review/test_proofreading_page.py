"""Proofreading by keyboard, in a browser."""

import respell


def opened(visit, url, text):
    tab = visit(url)
    tab.page.keyboard.insert_text(text)
    tab.press("Control+Enter")
    tab.shows(".sheet", "Normalized")
    return tab


def go_to(tab, number):
    tab.find(f".source .token[data-number='{number}']").click()
    tab.settle()


def normalized(tab):
    return " ".join(tab.texts(".sheet .text .token"))


def test_typing_joining_and_retraining(model_run, serve, visit):
    url = serve(model_run).url
    tab = opened(
        visit, url, "a wch svn rvn\nthe sea, wch. tree svn rvn\nsalt (wch) and lst tree\nthe lst far\n"
    )
    keyboard = tab.page.keyboard

    # While a save is held up, the next correction is typed.
    held = []
    go_to(tab, 0)
    tab.page.route("**/decide?*", lambda route: held.append(route), times=1)
    keyboard.type("eA\n")
    keyboard.press("ArrowRight")
    keyboard.type("ewhi")
    while not held:
        tab.page.wait_for_timeout(20)
    held[0].continue_()
    tab.settle()
    tab.type("ch\n")
    assert normalized(tab).startswith("A which sun")

    tab.press("ArrowRight", "s")
    assert normalized(tab).count("which") == 3
    tab.press("j")
    assert tab.texts(".specimen") == ["svn rvn"]

    go_to(tab, 4)
    tab.press("a")
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    tab.shows(".decision", "✓ All 2 alike")
    tab.press("a", "e", "Backspace")
    tab.find("button.primary").click()
    tab.shows(".sheet", "(deleted)")
    tab.press("z")

    go_to(tab, 13)
    tab.type("elast\n")
    tab.press("r")
    tab.find(".tuning", has_text="Retrained").wait_for(timeout=300_000)
    tab.shows(".line:last-child", "the last far")
    assert normalized(tab) == (
        "A which sunrun (joined) the sea, which. tree sun run salt (which) and last tree the last far"
    )
    assert respell.load(model_run / "retrained").normalize(["a wch svn rvn"]) == ["A which sunrun"]
    assert "dust last" in normalized(opened(visit, url, "dvst lst"))

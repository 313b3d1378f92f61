import re
import time
from operator import itemgetter

import pytest
from playwright.sync_api import expect

from streams.cluster import clients
from streams.cluster.layout import Topics
from tests.running import eventually, needs

pytestmark = needs("chromium")

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>&amp;'
DAY = 86_400


def labels(page):
    return page.locator(".suggestions .tag")


def suggestion(page, label):
    return page.locator(".suggestions li").filter(has=page.get_by_title(label, exact=True))


def compose_as(open_page, site, user, **options):
    page = open_page(f"{site.worker.url}/#/compose", **options)
    page.get_by_label("Posting as").fill(user)
    eventually(lambda: page.evaluate("sessionStorage.user") == user)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page


def sunnys_month():
    """She and a few others post about star signs. Elsewhere, Christmas leads to Christmas Eve and Bonus."""
    signs = [
        "Sagittarius",
        "Leo",
        "Cancer",
        "Aquarius",
        "Scorpio",
        "Libra",
        "Aries",
        "Gemini",
        "Virgo",
        "Pisces",
    ]
    festive = list(enumerate(["Christmas", "ChristmasEve", "Bonus"]))
    events = [("Sunny", signs[n % 6], n * DAY // 2) for n in range(36)]
    events += [(f"fan{fan}", signs[(3 * day + fan) % 10], day * DAY) for day in range(20) for fan in range(5)]
    events += [(f"elf{day}", item, day * DAY + 60 * step) for day in range(20) for step, item in festive]
    start = int(time.time()) - 25 * DAY
    return [
        {"user": user, "item": item, "time": start + at}
        for user, item, at in sorted(events, key=itemgetter(2))
    ]


def test_the_papers_scenario(site, open_page):
    """Figure 3 of TeRec: Sunny is offered star signs, picks Christmas, and is offered what follows it."""
    site.send(*sunnys_month())
    page = compose_as(open_page, site, "Sunny")
    for sign in ("Sagittarius", "Leo", "Cancer", "Aquarius"):
        expect(suggestion(page, sign)).to_contain_text("Used before")
    expect(suggestion(page, "ChristmasEve").or_(suggestion(page, "Bonus"))).to_have_count(0)

    page.get_by_label("Your post").fill("It is coming! #chr")
    suggestion(page, "Christmas").locator(".use").click()
    expect(page.get_by_label("Your post")).to_have_value("It is coming! #Christmas ")
    page.get_by_role("button", name="Post", exact=True).click()

    expect(page.locator(".history .tag").first).to_have_text("#Christmas")
    expect(page.get_by_label("What it knows")).to_contain_text("37 events")
    for follower in ("ChristmasEve", "Bonus"):
        expect(suggestion(page, follower)).to_contain_text("Often follows")
    page.get_by_label("Only new to them").check()
    expect(page.locator(".suggestions").get_by_text("Used before")).to_have_count(0)


def test_a_post_can_be_made_by_keyboard_alone(site, open_page):
    page = compose_as(open_page, site, "typist")
    expect(page.get_by_label("What it knows")).to_contain_text("Someone new")
    for _ in range(2):
        page.keyboard.press("Tab")
    page.keyboard.type("my telescope and a distant galaxy")
    expect(suggestion(page, "Astronomy")).to_contain_text("Matches the draft")
    page.keyboard.type(" #astro")
    expect(labels(page)).to_have_text([re.compile("#Astronomy")] * 2)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    first, second = labels(page).all_inner_texts()[:2]

    for key in ("ArrowDown", "ArrowDown", "Delete"):
        page.keyboard.press(key)
    expect(suggestion(page, second[1:])).to_have_count(0)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    for key in ("Escape", "ArrowDown", "Enter", "Control+Enter"):
        page.keyboard.press(key)
    expect(page.locator(".history .tag")).to_have_text([first])

    page.get_by_role("button", name=f"Unhide {second[1:]}").press("Enter")
    expect(page.get_by_text("Dismissed")).to_have_count(0)
    assert site.user("typist").json["hidden"] == []


def test_a_user_and_a_tag_made_of_markup_stay_text(site, site_cluster, open_page):
    site.send(*({"user": f"{MARKUP}{n or ''}", "items": [MARKUP, "plain"]} for n in range(40)))
    with clients.producer(site_cluster) as producer:
        unusable = b'{"user": "ann", "item": "a", "time": "<b>bold</b>"}'
        producer.send(Topics(site_cluster.app_id).events, unusable).get()

    def assert_inert():
        assert page.evaluate("window.ran") is None
        assert page.locator("main img, main script").count() == 0
        assert "bold" not in page.locator("b").all_inner_texts()

    page = compose_as(open_page, site, MARKUP)
    suggestion(page, MARKUP).locator(".use").click()
    page.get_by_role("button", name="Post", exact=True).click()
    expect(page.get_by_label("What it knows")).to_contain_text("3 events")
    assert_inert()

    page.locator(".history a").filter(has_text=MARKUP).click()
    expect(page.locator(".facts h2")).to_have_text(MARKUP)
    page.get_by_role("button", name="Block for everyone").click()
    page.get_by_role("button", name="Block", exact=True).click()
    expect(page.get_by_label("Blocked", exact=True)).to_contain_text(MARKUP.lower())
    assert_inert()

    page.get_by_role("link", name="Health").click()
    expect(page.locator(".rejects")).to_contain_text("<b>bold</b>")
    assert_inert()

    # Plotly has a markup of its own, and the names of themes reach it.
    themes = site.get("themes").json
    for theme in themes["moments"]:
        theme["items"][0]["label"] = "<b>bold</b>"
    page.route("**/api/v1/themes", lambda route: route.fulfill(json=themes))
    page.get_by_role("link", name="Themes").click()
    expect(page.locator(".chart .js-line").first).to_be_attached()
    page.locator(".chart").evaluate("plot => Plotly.Fx.hover(plot, [{curveNumber: 0, pointNumber: 1}])")
    expect(page.locator(".hovertext").first).to_contain_text("<b>bold</b>")
    site.send({"action": "unblock", "item": MARKUP})


def test_what_a_user_has_dismissed_stays_out_of_a_degraded_list(site, open_page):
    trending = site.get("recommendations").json | {"degraded": True}
    hidden, *others = (entry["label"] for entry in trending["items"])
    site.send(
        {"user": "dismisser", "item": "anything"}, {"user": "dismisser", "action": "hide", "item": hidden}
    )
    page = compose_as(open_page, site, "dismisser")
    expect(page.get_by_text("Dismissed")).to_be_visible()
    page.route("**/api/v1/recommendations", lambda route: route.fulfill(json=trending))
    page.get_by_label("Your post").fill("Meanwhile")
    expect(page.get_by_text("while this user’s worker recovers")).to_be_visible()
    expect(labels(page)).to_have_count(len(others))
    expect(suggestion(page, hidden)).to_have_count(0)


def test_a_user_is_forgotten_after_a_confirmation(site, open_page):
    site.send({"user": "departing", "item": "goodbye"})
    page = compose_as(open_page, site, "departing")
    for choice, status in (("Cancel", 200), ("Forget", 404)):
        page.get_by_role("button", name="Forget this user").click()
        page.get_by_role("button", name=choice, exact=True).click()
        eventually(lambda status=status: site.user("departing").status == status)
    expect(page.get_by_label("What it knows")).to_contain_text("Someone new")


@pytest.mark.parametrize(
    ("options", "background"),
    [
        ({"color_scheme": "light"}, "rgb(245, 245, 250)"),
        (
            {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}, "has_touch": True},
            "rgb(12, 13, 20)",
        ),
    ],
    ids=["light-desktop", "dark-phone"],
)
def test_every_view_draws_and_fits(site, planted, open_page, options, background):
    user = planted.users[2]
    site.send({"user": user, "items": ["美食", "موسيقى", "VeryLong" * 20]})
    page = compose_as(open_page, site, user, **options)
    expect(page.locator("body")).to_have_css("background-color", background)
    expect(page.get_by_label("What it knows")).to_contain_text(re.compile("λ = .*Interests.*#موسيقى"))
    expect(page.locator(".models li")).to_have_count(20)
    drawn = {
        "Compose": ".history",
        "Trends": ".ranking .js-line",
        "Themes": ".theme .js-line",
        "Health": ".score",
    }
    for view, part in drawn.items():
        page.get_by_role("link", name=view).click()
        expect(page.locator(part).first).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


def test_empty_loading_and_failed_states(cluster, start_worker, open_page):
    worker = start_worker(cluster)
    page = open_page(f"{worker.url}/#/compose")
    notices = {"Trends": "Nothing is trending yet", "Themes": "No themes yet", "Health": "Not measured yet"}
    for view, notice in (notices | {"Compose": "Nothing learned yet"}).items():
        page.get_by_role("link", name=view).click()
        expect(page.get_by_text(notice)).to_be_visible()

    page.route("**/api/v1/themes", lambda route: None)
    page.get_by_role("link", name="Themes").click()
    expect(page.get_by_label("Loading")).to_be_visible()

    worker.kill()
    page.get_by_role("link", name="Compose").click()
    expect(page.get_by_role("alert").first).to_contain_text("does not answer")
    page.get_by_label("Your post").fill("Not to be lost #draft")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("does not answer")
    expect(page.get_by_label("Your post")).to_have_value("Not to be lost #draft")

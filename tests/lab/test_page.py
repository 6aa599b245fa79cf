"""The page of `explain`, in a real browser. Each test also fails on a request or a script error."""

import io

import pytest
from playwright.sync_api import expect

from pywire import encode, frame
from pywire.lab import explain, explain_html
from pywire.lab.explaining.page import content
from pywire.schemas.tensorflow import AttrValue, GraphDef, NodeDef
from tests.lab.chromium import find_chromium, running_chromium

pytestmark = pytest.mark.skipif(
    not find_chromium(), reason="there is no Chromium on PATH or in PYWIRE_CHROMIUM"
)

NODE = NodeDef(name="relu", op="Relu", attr={"alpha": AttrValue(f=1.5), "n": AttrValue(i=300)})
HOSTILE = '</script><img src="http://127.0.0.1:9/x" onerror="alert(1)"><!-- $data \u202e &amp;'


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """Opens some HTML from a file, and returns the page."""
    context, trouble = browser.new_context(offline=True), []
    file = tmp_path / "page.html"
    context.on(
        "request", lambda request: request.url == file.as_uri() or trouble.append(request.url)
    )

    def open_page(html, width=1280, scheme="light"):
        file.write_text(html, encoding="utf-8")
        page = context.new_page()
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert trouble == []


def byte(page, offset):
    return page.locator(f'.byte[data-offset="{offset}"]')


def line(page, text):
    return page.get_by_role("treeitem").filter(has_text=text)


def marked_bytes(page, mark):
    return " ".join(page.locator(f".byte.{mark}").all_text_contents())


def expect_chosen(page, path):
    expect(page.locator("#details h2")).to_have_text(path)


def test_pointing_at_either_side_shows_the_other(show):
    page = show(explain_html(NODE))
    line(page, 'op: "Relu"').hover()
    assert marked_bytes(page, "pointed") == "12 04 52 65 6c 75"
    byte(page, 25).hover()
    expect(page.locator("#tree .pointed")).to_contain_text("1.5")
    byte(page, 25).click()
    expect_chosen(page, 'attr["alpha"].f')
    assert marked_bytes(page, "chosen") == "25 00 00 c0 3f"


def test_tags_lengths_and_payloads_differ_without_colour(show):
    page = show(explain_html(NODE))
    look = (
        "cell => { const s = getComputedStyle(cell.firstChild); return s.fontWeight + s.fontStyle }"
    )
    assert len({byte(page, offset).evaluate(look) for offset in range(3)}) == 3


@pytest.mark.parametrize(
    ("digits", "presses", "steps"),
    [
        ("08ac02", "", ["0001", "000", "8 = 1 << 3 | 0", "0101100", "2 << 7", "300"]),
        ("800103", "rr", ["128 = 16 << 3 | 0", "-(3 + 1) / 2 = -2"]),
        ("08feffffffffffffffff01", "", ["18446744073709551614 - 2^64 = -2"]),
        ("0d0000c0bf", "", ["0xbfc00000", "01111111", "-1.5 \u00d7 2^(127 - 127)"]),
        ("09000000000000f07f", "", ["11111111111", "+infinity"]),
    ],
)
def test_the_chosen_field_is_taken_apart(show, digits, presses, steps):
    page = show(explain_html(bytes.fromhex(digits)))
    page.keyboard.type(presses)
    for step in steps:
        expect(page.locator("#details")).to_contain_text(step)


def test_the_keyboard_moves_folds_and_searches(show):
    page = show(explain_html(NODE))
    for key, path in [
        ("ArrowDown", "op"),
        ("End", 'attr["n"].i'),
        ("ArrowLeft", 'attr["n"]'),
        ("ArrowLeft", 'attr["n"]'),
    ]:
        page.keyboard.press(key)
        expect_chosen(page, path)
    expect(page.get_by_role("treeitem")).to_have_count(9)
    page.keyboard.type("/RELU\n")
    expect(page.locator("#matches")).to_have_text("2 of 2")
    expect_chosen(page, "op")
    page.locator("#bytes").press("ArrowLeft")
    expect_chosen(page, "name")


def test_search_unfolds_and_takes_a_path(show):
    page = show(explain_html(NODE))
    page.get_by_role("button", name="Fold all", exact=True).click()
    expect(page.get_by_role("treeitem")).to_have_count(4)
    page.fill("#query", 'attr["n"].i')
    expect(page.locator("#tree .chosen")).to_contain_text("300")


def test_a_reading_can_be_switched_for_one_field_or_for_all(show):
    page = show(explain_html(bytes.fromhex("0a026869 0a02686a"), raw=True))
    page.get_by_role("radio", name="message").check()
    expect(line(page, "105")).to_be_visible()
    expect(byte(page, 2).locator(".tag")).to_be_visible()
    expect(line(page, '"hj"')).to_be_visible()
    page.get_by_role("button", name="everywhere").click()
    expect(line(page, "106")).to_be_visible()


def test_damage_is_marked_where_it_is_after_all_that_is_sound(show):
    page = show(explain_html(encode(NODE)[:-1], NodeDef))
    expect(page.locator(".damage")).to_contain_text('offset 29, in attr["n"]: 8 bytes declared')
    expect(byte(page, 29)).to_contain_class("faulty")
    expect(line(page, "1.5")).to_be_visible()


def test_a_stream_has_a_section_for_each_record_and_marks_a_bad_frame(show):
    stream = bytearray(3 * frame(NODE, "tfrecord"))
    stream[len(stream) // 2] ^= 1
    page = show(explain_html(stream, NodeDef, framing="tfrecord"))
    expect(page.locator(".heading")).to_have_text(["record[0]", "record[1]", "record[2]"])
    expect(line(page, "record[1]")).to_contain_text("checksum")
    line(page, 'op: "Relu"').last.click()
    expect_chosen(page, "record[2].op")


def test_the_picture_of_sizes_leads_to_the_largest_field(show):
    page = show(explain_html(NodeDef(name="n" * 8, input=["a", "b" * 85])))
    bar = page.get_by_role("button", name="input · 90%")
    full_width = page.locator("#bars").bounding_box()["width"]
    assert bar.bounding_box()["width"] / full_width == pytest.approx(0.9, 0.01)
    bar.click()
    expect_chosen(page, "input[1]")


def test_hostile_names_and_values_stay_text(show):
    node = NodeDef(name=HOSTILE, attr={HOSTILE: AttrValue(s=HOSTILE.encode())})
    file = io.BytesIO(encode(node))
    file.name = "<img src=x onerror=alert(1)>$script.pb"
    page = show(explain_html(file, NodeDef))
    for row in page.get_by_role("treeitem").all():
        row.click()
    expect(page.locator("h1")).to_have_text(file.name)
    expect(page.locator("#details p.value")).to_contain_text("</script><img src=")
    assert page.locator("img").count() == 0 and "\u202e" not in page.content()


def test_several_pages_stand_apart_in_one_notebook(show):
    cells = [explain(message)._repr_html_() for message in (NODE, NodeDef(name=HOSTILE))]
    notebook = show('<meta charset="utf-8"><link rel="icon" href="data:,">' + "".join(cells))
    first, second = (notebook.frame_locator("iframe").nth(index) for index in range(2))
    line(first, 'op: "Relu"').click()
    expect_chosen(first, "op")
    expect_chosen(second, "name")


def test_it_fits_a_phone_and_follows_the_dark_scheme(show):
    page = show(explain_html(NodeDef(input=[f"x{n}" for n in range(99)])), 360, "dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.fill("#query", "x77")
    expect(page.locator("#tree .chosen")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")


def test_a_page_says_what_it_leaves_out(show, monkeypatch):
    monkeypatch.setattr(content, "MOST_FIELDS", 4)
    page = show(explain_html(NodeDef(name="n" * 9000, input=[*"abcdef"])))
    expect(page.locator(".notice")).to_contain_text("stops at offset 9009")
    expect(page.locator(".notice")).to_contain_text("--path")
    line(page, "input[0]").click()
    expect(page.locator(".gap").first).to_have_text("… 6,952 bytes left out")


@pytest.mark.parametrize("data", [b"", b"\0", b"\x0a", b"\x0b", b"\x0c", b"\x0a\x05", b"\x0a\0"])
def test_the_smallest_inputs_open(show, data):
    page = show(explain_html(data))
    for key in ("ArrowDown", "ArrowRight", "r", "End"):
        page.keyboard.press(key)
    expect(page.locator("#summary")).to_contain_text(f"{len(data)} byte")


def test_a_large_graph_is_whole_but_only_the_lines_in_view_are_elements(show):
    graph = GraphDef(node=[NodeDef(name=f"n{index}", op="Add") for index in range(20000)])
    page = show(explain_html(graph))
    page.keyboard.press("End")
    expect(page.locator("#tree .chosen")).to_be_in_viewport()
    expect(page.locator(".byte.chosen").first).to_be_in_viewport()
    expect_chosen(page, "node[19999]")
    assert page.locator(".line").count() < 200

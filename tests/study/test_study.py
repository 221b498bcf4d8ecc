"""The reading study, with scripted participants whose scores are known. Nothing here is a result about people."""

import csv
import json
import re
import resource
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import REFERENCE, api, fetch, served, spoken
from playwright.sync_api import expect

import earmark
from earmark import ConflictError, EarmarkError
from earmark.study.sessions import Sessions, modality_of

SAID = "Voici le début. Nous perdons de la hauteur et nous risquons un sommet. Puis vient la fin."
HEARD = "Voici le début. Nous perdant de la hauteur et nous nourrice un sommet. Puis vient la fin."
PASSAGE = "nous perdons de la hauteur et nous risquons un sommet".split()
TEXT = """
[[text]]
name = "{}"
transcript = "heard.json"
reference = "said.txt"
rewrite = ["nous perdons", "un sommet"]
question = [{{ask = "Où ?", answer = "Kerhuon"}}, {{ask = "Quand ?", choices = ["hier", "demain"], answer = "hier"}}]
"""


@pytest.fixture
def prepare(tmp_path, save):
    def prepared(settings="", edit=lambda plan: plan, around="", **options):
        save("said.txt", f"{around}{SAID} {around}")
        heard = spoken(f"{around}{HEARD} {around}".strip(), "fr").map_words(
            lambda w: replace(w, confidence=0.01 if w.text in ("nourrice", "hauteur") else 0.9999)
        )
        save("heard.json", earmark.render(heard, "json"))
        plan = f'title = "Lire"\nlanguage = "fr"\n{settings}\n' + "".join(map(TEXT.format, "ABCD"))
        prepared.told = earmark.prepare_study(save("plan.toml", edit(plan)), tmp_path / "s", **options)
        return tmp_path / "s"

    return prepared


def visit(page, link):
    page.goto(link)
    page.evaluate("document.body.style.pointerEvents = 'auto'")  # a script need not wait out the guard on double taps


def consent(page):
    page.get_by_label("Malentendant·e").check()
    page.get_by_label("J’accepte").check()
    page.get_by_role("button", name="Continuer").click()


def begin(page, link):
    visit(page, link)
    consent(page)
    page.get_by_role("button", name="Commencer").click()
    return page.get_by_label("Écrivez")


def stored(study):
    with closing(Sessions(study)) as sessions:
        return sessions.responses()


def rate(page, helpful):
    page.locator(f"[name=helpful][value='{helpful}']").check()
    page.locator("[name=difficult][value='2']").check()
    page.get_by_role("button", name="Continuer").click()


def test_scripted_participants_get_their_known_scores(prepare, page, run, tmp_path):
    study, received = prepare(), []
    page.route(
        "**/api/*", lambda route: received.append((answer := route.fetch()).text()) or route.fulfill(response=answer)
    )
    left_out = {(): 4, ("perdant", "nourrice"): 3, ("hauteur", "nourrice"): 2, ("o_t_eu_r", "n_ou_r_i_s"): 0}
    with served("study", "serve", study) as server:
        visit(page, server.link)
        for participant in range(4):
            consent(page)
            for text in range(4):
                page.get_by_role("button", name="Commencer").click()
                expect(page.locator(".rewrite")).to_contain_text("Nous perdant")
                shown = tuple(page.locator(".marked, .sounds").all_inner_texts())
                missing = left_out[shown] + participant % 2
                page.get_by_label("Écrivez").fill(" ".join(PASSAGE[missing:]).replace("sommet", "somet"))
                page.get_by_label("Où ?").fill("à kerhuon" if shown else "=1+1;@x")
                page.get_by_label("hier").check()
                assert participant or text < 3 or not Axe().run(page).violations_count
                page.get_by_role("button", name="J’ai fini").click()
                rate(page, 5 - left_out[shown])
                assert text < 3 or page.get_by_role("heading", name="Merci").text_content()
            assert received and not any(
                secret in answer for answer in received for secret in ("risquons", "perdons", "Kerhuon")
            )
            page.get_by_role("button", name="Personne suivante").click()
            expect(page.get_by_role("dialog")).to_contain_text("vous ne pourrez plus les effacer")
            page.get_by_role("dialog").get_by_role("button", name="Personne suivante").click()
            expect(page.get_by_label("J’accepte")).to_be_visible()
            received.clear()
    run("study", "report", study)
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert (
        len({(row["text"], row["modality"]) for row in rows})
        == len({(row["participant"], row["modality"]) for row in rows})
        == 16
    )
    page.goto((tmp_path / "report.html").as_uri())
    table = {" ".join(row.split()) for row in page.get_by_role("row").all_inner_texts()}
    assert {"raw 4 45.0", "oracle 4 35.0 −10.0 – –", "phonetic 4 5.0 −40.0 – –", "phonetic 4 5.0 +4.0 – –"} <= table
    assert {(row["answer_1"], row["right_1"]) for row in rows} == {("à kerhuon", "1"), ("'=1+1;'@x", "0")}
    assert (tmp_path / "report.csv").stat().st_mode & 0o777 == 0o600 and not Axe().run(page).violations_count


def test_a_reload_or_a_restart_loses_nothing_and_keeps_the_clock(prepare, page):
    study = prepare("scrolling = true")
    page.on("dialog", lambda dialog: dialog.accept())  # the browser asks before leaving unsent answers
    with served("study", "serve", study) as server:
        begin(page, server.link)
        expect(page.get_by_text("Voici")).to_be_visible()
        expect(page.get_by_text("fin.")).to_be_hidden()
        page.get_by_label("Écrivez").fill("avant")
        page.reload()
        expect(page.get_by_label("Écrivez")).to_have_value("avant")
        server.kill()
    page.get_by_label("Écrivez").fill("avant, pendant")
    expect(page.get_by_role("alert")).to_contain_text("Pas de connexion")
    with served("study", "serve", study, port=urlsplit(server.link).port):
        page.reload()
        expect(page.get_by_label("Écrivez")).to_have_value("avant, pendant")
        assert page.get_by_role("timer").inner_text() < "Il reste 14:59"
        expect(page.get_by_text("fin.")).to_be_visible(timeout=10_000)
        assert fetch(api(server.link, "join"), {"consent": False})[0] == 422


def test_answers_outlive_an_outage_that_outlasts_the_clock(prepare, page):
    with served("study", "serve", study := prepare("minutes = 0.05")) as server:
        box = begin(page, server.link)
        box.wait_for()
        page.context.set_offline(True)
        box.fill("nous")
        expect(page.get_by_role("heading", name="Le temps est écoulé")).to_be_visible()
        assert not box.count() and not stored(study)[0].rewritten
        page.context.set_offline(False)
        expect(page.get_by_text("Le temps est écoulé. Ce que vous avez écrit est enregistré.")).to_be_visible()
    assert [(reading.rewritten, reading.seconds) for reading in stored(study)] == [("nous", 3)]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process's files")
def test_a_full_disk_is_told_to_both_sides_and_loses_nothing(prepare, page):
    with served("study", "serve", study := prepare()) as server:
        (box := begin(page, server.link)).wait_for()
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        box.fill("nous")
        page.get_by_role("button", name="J’ai fini").click()
        expect(page.get_by_role("alert")).to_contain_text("ne peut plus enregistrer")
        assert any("the disk is full" in line for line in server.stderr)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        expect(page.get_by_role("heading", name="Comment était")).to_be_visible()
        server.kill()
    assert stored(study)[0].rewritten == "nous"


def test_a_second_tab_takes_over_with_what_the_first_had_not_sent(prepare, page):
    with served("study", "serve", study := prepare()) as server:
        page.route("**/api/save*", lambda route: route.abort())
        begin(page, server.link).fill("premier")
        (second := page.context.new_page()).goto(server.link)
        expect(second.get_by_label("Écrivez")).to_have_value("premier")
        second.get_by_label("Écrivez").fill("premier, second")
        page.unroute("**/api/save*")
        page.get_by_role("button", name="Continuer ici").click()
        expect(page.get_by_label("Écrivez")).to_have_value("premier, second")
        expect(second.get_by_role("heading", name="autre onglet")).to_be_visible()
    assert stored(study)[0].rewritten == "premier, second"


def test_erasing_while_offline_is_carried_out_and_confirmed(prepare, page):
    with served("study", "serve", study := prepare()) as server:
        begin(page, server.link).fill("secret")
        page.route("**/api/*", lambda route: route.abort())
        page.get_by_label("Écrivez").fill("secret, unsent")
        page.get_by_role("button", name="Arrêter et effacer").click()
        page.get_by_role("dialog").get_by_role("button", name="Effacer").click()
        expect(page.get_by_text("pas encore effacées")).to_be_visible()
        assert stored(study) and "secret" not in page.evaluate("JSON.stringify(localStorage)")
        page.close()
        (later := page.context.new_page()).goto(server.link)
        expect(later.get_by_role("heading", name="Vos réponses ont été effacées")).to_be_visible()
    assert not stored(study) and b"secret" not in study.read_bytes()


def test_on_a_phone(prepare, page):
    page.set_viewport_size({"width": 360, "height": 640})
    study = prepare('modalities = ["phonetic", "raw", "oracle", "confidence"]', around="bla " * 90)
    with served("study", "serve", study) as server:
        page.goto(server.link)
        page.get_by_label("Malentendant·e").check()
        page.get_by_label("J’accepte").check()
        page.get_by_role("button", name="English").click()
        expect(page.get_by_label("Hard of hearing")).to_be_checked()
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("listitem").filter(has_text="ou loup")).to_be_visible()
        second_tap = """() => new Promise((resolve) => new MutationObserver(() => {
            const { x, y } = document.querySelector("#language").getBoundingClientRect();
            resolve(document.elementFromPoint(x + 20, y + 20).id);
        }).observe(document.querySelector("main"), { childList: true }, document.querySelector(".primary").click()))"""
        assert page.evaluate(second_tap) != "language"
        assert page.locator("#text").bounding_box()["y"] - page.locator("section").bounding_box()["y"] < 36
        assert not Axe().run(page).violations_count
        page.get_by_text("Key to the sounds").click()
        expect(page.get_by_text("is “chapeau”")).to_be_visible()
        page.get_by_label("Write what").click()
        for part in (page.locator(".rewrite"), page.get_by_label("Write what")):
            expect(part).to_be_in_viewport(ratio=1)
        page.get_by_label("Write what").fill("nous")
        page.get_by_role("button", name="Français").click()
        expect(page.get_by_label("Écrivez")).to_have_value("nous")


def test_the_server_stores_what_it_acknowledges_and_holds_the_limit_and_the_balance(prepare):
    now = [0.0]
    with closing(Sessions(prepare(), clock=lambda: now[0])) as sessions:
        prepare("minutes = 10")  # while it is being served
        key = sessions.join("")
        assert sessions.join("", key) == key and sessions.state(key)["minutes"] == 10
        sessions.start(key, 0)
        now[0] = 3600
        sessions.start(key, 0)
        for _ in range(2):
            sessions.save(key, 0, 2, "typed in time", [])
        for revision in (1, 2):
            with pytest.raises(ConflictError):
                sessions.save(key, 0, revision, "stale", [])
        assert "nourrice" not in json.dumps(sessions.state(key))
        sessions.finish(key, 0, 90)
        with pytest.raises(ConflictError):
            sessions.save(key, 0, 3, "after the end", [])
        assert [(r.rewritten, r.seconds) for r in sessions.responses()] == [("typed in time", 90)]
        now[0] = 3 * 3600  # they have given up, so their row is free again
        for _ in range(4):
            sessions.start(sessions.join(""), 0)
        assert [reading.modality for reading in sessions.responses()] == [0, 0, 1, 2, 3]
    with pytest.raises(EarmarkError, match="already holds"):
        prepare()


def test_a_report_does_not_depend_on_when_it_is_made(prepare):
    now = [0.0]
    with closing(Sessions(prepare(), clock=lambda: now[0])) as sessions:
        for key in (sessions.join(""), sessions.join("")):
            sessions.start(key, 0)
        now[0] = 148
        assert [r.seconds for r in sessions.responses()] == [None, None]
        now[0] = 3600
        sessions.rate(key, 0, 3, 3)
        assert [r.seconds for r in sessions.responses()] == [None, 900]


def test_the_right_answers_can_be_corrected_and_nothing_else(prepare, run, tmp_path):
    def report():
        (row,) = csv.DictReader(earmark.report_study(study, tmp_path / "r.html").read_text("utf-8-sig").splitlines())
        return row["right_1"], row["wrong_words"], row["seconds"]

    with closing(Sessions(study := prepare())) as sessions:
        sessions.start(key := sessions.join(""), 0)
        sessions.save(key, 0, 1, " ".join(PASSAGE[:-1]), ["Brest"])
        design = sessions.design
    assert report() == ("0", "“sommet” missing", "")
    for old, new in (("Où ?", "Qui ?"), ("demain", "jamais"), ('"A"', '"Z"')):
        with pytest.raises(EarmarkError, match=r"differ|are not the study's"):
            prepare(edit=lambda plan: plan.replace(old, new), answers_only=True)  # noqa: B023
    with pytest.raises(EarmarkError, match="--answers-only"):
        prepare("threshold = 0", lambda plan: plan.replace('"Kerhuon"', '["Kerhuon", "Brest"]', 1))
    done = run("study", "prepare", "plan.toml", "-o", study, "--answers-only")
    assert done.stdout == "A: “Où ?” takes “Kerhuon” or “Brest”, and took “Kerhuon”.\n" and report()[0] == "1"
    with closing(Sessions(study)) as sessions:
        assert [text.showings for text in sessions.design.texts] == [text.showings for text in design.texts]


def test_preparing_shows_the_errors_and_warns_of_a_passage_with_none(prepare, caplog):
    prepare('threshold = "share=100%"', lambda plan: plan.replace("nous perdons", "et nous", 1))
    assert prepare.told.splitlines()[:4] == [
        "A: 17 words; 5 to rewrite, with 1 error.",
        "  Passage: et nous nourrice un sommet.",
        "  Errors: “nourrice” for “risquons”",
        "  Marked places in the text: raw 0, oracle 2, confidence 1, phonetic 1",
    ]
    assert not caplog.messages
    prepare(edit=lambda plan: plan.replace("nous perdons", "un sommet", 1))
    assert caplog.messages == ["text 'A': the passage has no errors, so it tests nothing; change `rewrite`"]


def test_the_first_stored_format_still_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "s")) as database:
        database.executescript((REFERENCE / "study-1.sql").read_text(encoding="utf-8"))
    (row,) = csv.DictReader(
        earmark.report_study(tmp_path / "s", tmp_path / "r.html").read_text("utf-8-sig").splitlines()
    )
    assert [row[name] for name in ("modality", "errors", "right_answers", "helpful")] == ["raw", "2", "2", "4"]


def test_thresholds_and_scrolling_can_be_compared(prepare):
    with closing(
        Sessions(prepare('modalities = ["raw scrolling", "confidence 0", "confidence eer", "confidence share=100%"]'))
    ) as sessions:
        showings = sessions.design.texts[0].showings
    assert [(s.scrolling, sum(p.kind == "marked" for p in s.pieces)) for s in showings] == [
        (True, 0),
        (False, 0),
        (False, 2),
        (False, 17),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"nous perdons"', '"nous"', "more than once"), ("un sommet", "Voici", "`rewrite` quotes 'Voici', which is not in said.txt after 'nous perdons'"),
     ("rewrite", 'excerpt = ["Là", "fin"]\nrewrite', "`excerpt` quotes 'Là', which is more than once in said.txt;"),
     ("rewrite", 'excerpt = ["Puis", "fin"]\nrewrite', "`rewrite` quotes 'nous perdons', which is not in the excerpt$"),
     ("title", "titel", "titel: is not a setting"),
     ('"Lire"', "“Lire”", "line 1"), ('answer = "hier"', 'answer = "jamais"', "text 1 question 2: the answer is not one"),
     ("said.txt", "absent.txt", "no such file"), ('name = "B"', 'name = "A"', "comes twice")],
)  # fmt: skip
def test_a_mistake_in_the_plan_is_named(prepare, old, new, message):
    with pytest.raises(EarmarkError, match=message):
        prepare(edit=lambda plan: plan.replace(old, new))


@pytest.mark.parametrize("size", range(2, 7))
def test_the_square_is_latin_and_balanced(size):
    square = [[modality_of(row, text, size) for text in range(size)] for row in range(size)]
    assert all(sorted(line) == list(range(size)) for line in [*square, *zip(*square, strict=True)])
    assert size % 2 or set(Counter(pair for row in square for pair in pairwise(row)).values()) == {1}


@pytest.mark.model
def test_the_example_works_as_it_is(examples, run):
    done = run("study", "prepare", examples / "study" / "plan.toml")
    counts = re.findall(r"(\d+) words; (\d+) to rewrite, with (\d+) error", done.stdout)
    assert len(counts) == 4 and all(210 < int(a) < 260 and 55 < int(b) < 75 and 0 < int(c) < 30 for a, b, c in counts)
    assert run("study", "report", "plan.study").returncode == 0

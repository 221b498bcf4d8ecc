"""A correction claims no more than was checked, and fix-everywhere hides nothing."""

from dataclasses import replace

import pytest
from helpers import ctm, spoken

import earmark
from earmark import EarmarkError, Passage


@pytest.fixture
def add(archive, save):
    def adding(text, language="en", name="a"):
        archive.add(save(f"{name}.json", earmark.render(spoken(text, language), "json")))
        return archive.store.segments.of_recording(1)[0]

    return adding


def test_mending_one_word_leaves_the_others_in_doubt_even_after_the_file_changes(archive, add):
    text = "our *guide is doctor *ackerberg from the *river station near the old *harbour"
    entry = add(text)
    archive.correct(entry, entry.text.replace("ackerberg", "Achterberg"), only_changes=True)
    assert archive.segment(1).checked_share == 1 / 13 and archive.segment(1).indexability < 0.99
    add(text.replace("old", "new"))
    words = archive.transcript("a").words
    assert [word.text for word in words if word.confidence == 1] == ["Achterberg"]
    assert [word.text for word in words if word.doubtful] == ["guide", "river", "harbour"]
    assert "harbour" in " ".join(item.text for item in archive.queue(5))


def test_confirming_a_passage_vouches_for_it_alone_and_repairs_nothing(archive, add):
    add("our *guide is doctor *ackerberg from the *river station near the old *harbour")
    archive.confirm(Passage("a", 1, 0, 0, 2, "our guide is doctor ackerberg"))
    entry = archive.segment(1)
    assert entry.checked_share == 5 / 13 and entry.indexability < 0.99 and archive.progress().repaired == 0
    with pytest.raises(EarmarkError, match="nothing to save"):
        archive.correct(entry, entry.text, only_changes=True)
    archive.correct(entry, entry.text.replace("harbour", "arbour"))
    assert archive.segment(1).checked_share == 1 and archive.progress().repaired > 0


@pytest.mark.parametrize("space", ["\u00a0", " "])
def test_french_spaces_survive(archive, add, space):
    entry = add(text := "«\u00a0Est-ce équitable\u00a0?\u00a0» dit-il\u202f; 20\u00a0000 fois.", "fr")
    (change,) = archive.correct(entry, text.replace("\u00a0", space)).changes
    assert change.before == change.after == archive.transcript("a").text == text
    archive.correct(archive.segment(1), f"«{space}Est-ce juste{space}?{space}» dit-il")
    assert [word.text for word in archive.transcript("a").words] == ["«\u00a0Est-ce", "juste\u00a0?\u00a0»", "dit-il"]


def test_every_identical_form_is_offered_however_sure_common_or_far(archive, save):
    forms = "we sell iphone cases | the iphone's price | an iphone-based plan | iFeng iphone, iphone"
    archive.add([save(f"{name}.ctm", ctm(name, " | ".join([forms] * 30))) for name in "ab"], "en")
    entry = archive.segment(1)
    offers = archive.offers(archive.correct(entry, entry.text.replace("iphone", "iFeng"), only_changes=True))
    assert sum(offer.identical for offer in offers) == 299 and {offer.recording for offer in offers[:149]} == {"a"}
    archive.accept(offers)
    assert archive.transcript("b").text == " ".join([forms.replace("| ", "").replace("iphone", "iFeng")] * 30)


def test_a_name_that_opens_with_a_particle_takes_the_place_of_the_elision(archive, add):
    entry = add("le château d'*Ormaison et le parc d'Ormaison puis la rue de Ormaison".replace("d'*", "*d'"), "fr")
    typed = entry.text.replace("d'Ormaison", "de Lormaison", 1)
    archive.accept(archive.offers(archive.correct(entry, typed, only_changes=True)))
    assert archive.transcript("a").text == "le château de Lormaison et le parc de Lormaison puis la rue de Lormaison"


def test_a_conflict_says_which_passages_changed_and_how(archive, add):
    add("one two three four")
    first, last = Passage("a", 1, 0, 0, 0.4, "one"), Passage("a", 1, 0, 1.2, 1.6, "four")
    earlier = archive.correct(last, "for")
    with pytest.raises(EarmarkError) as refusal:
        archive.correct_all([(first, "won"), (last, "fore")])
    facts = refusal.value.facts
    assert (facts["edits"], facts["text"], facts["correction"]) == ([1], "for", earlier.number)
    archive.undo(earlier)
    archive.correct(replace(last, version=0), "fore")  # It reads again as it did.
    assert archive.transcript("a").text == "one two three fore"


@pytest.mark.parametrize(
    ("heard", "name", "result"),
    [
        ("we think that *hahn as chairman did well", "Hans", "we think that Hans as chairman did well"),
        ("we met Brett *pontoon at the station", "Brett Ponton", "we met Brett Ponton at the station"),
        ("we sold it to *summer *wrecks last year", "Cimarex", "we sold it to Cimarex last year"),
    ],
)
def test_writing_a_name_in_neither_swallows_nor_doubles_a_neighbour(archive, add, heard, name, result):
    add(heard)
    archive.accept(archive.search(f'"{name}"' if " " in name else name)[0].edits)
    assert archive.transcript("a").text == result

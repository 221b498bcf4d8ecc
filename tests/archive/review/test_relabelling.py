"""Renaming, merging and reassigning speakers."""

import json

import numpy as np
import pytest
from helpers import ctm
from interviews import INTERVIEW, as_json, conversation, script_of

from earmark import ConflictError, EarmarkError, Stretch
from earmark.formats.write import OUTPUT_FORMATS

PLAIN = INTERVIEW.strip().replace("*", "")


@pytest.fixture
def add(archive, save):
    def adding(script, **options):
        (result,) = archive.add(save("ferme.json", as_json(conversation(script, **options))))
        assert result.recordings == ("ferme",)

    adding(INTERVIEW)
    return adding


def script(archive):
    return script_of(archive.transcript("ferme"))


def sentence(archive, text):
    (found,) = (segment for segment in archive.transcript("ferme").segments if segment.text == text)
    return Stretch(found.start, found.end)


def test_a_new_name_is_in_searches_and_exports_until_it_is_undone(archive, add):
    before = archive.transcript("ferme")
    renamed = archive.rename_speaker("ferme", "leo", "M. Roux")
    assert script(archive) == PLAIN.replace("Léo", "M. Roux") and archive.speakers("ferme") == ["Anne", "M. Roux"]
    assert [hit.speaker for hit in archive.search("pont", speaker="m. roux")] == ["M. Roux"]
    assert not archive.search("rivière", speaker="M. Roux", exact=True)
    for kind in (kind for kind, row in OUTPUT_FORMATS.items() if kind != "ctm" and not row.binary):
        content = archive.export("ferme", kind).decode()
        assert "Roux" in content and "Léo" not in content, kind
    with pytest.raises(EarmarkError, match="no speaker named"):
        archive.search("pont", speaker="Léo")
    assert (renamed.kind, renamed.relabellings[0].before) == ("rename", "Léo") and archive.history() == [renamed]
    archive.undo(renamed)
    assert archive.transcript("ferme") == before and archive.search("pont", speaker="Léo")


@pytest.mark.parametrize(
    ("name", "code"), [("anne", "speaker-exists"), (" \0", "bad-name"), ("x" * 101, "bad-name"), ("Léo", "no-change")]
)
def test_a_rename_never_merges_or_blanks(archive, add, name, code):
    with pytest.raises(EarmarkError) as refusal:
        archive.rename_speaker("ferme", "Léo", name)
    assert refusal.value.code == code and not archive.history()


def test_merging_leaves_one_speaker(archive, add):
    archive.merge_speakers("ferme", "Léo", "Anne")
    assert archive.speakers("ferme") == ["Anne"] and archive.search("pont", speaker="Anne")


def test_a_sentence_goes_to_another_speaker_and_part_of_one_to_a_new_speaker(archive, add):
    archive.reassign("ferme", sentence(archive, "Oui."), "anne")
    last = sentence(archive, "La grande crue de janvier.")
    archive.reassign("ferme", Stretch(last.end - 0.8, last.end), "Paul")
    assert script(archive) == PLAIN.replace("Léo?", "Anne").replace("crue de janvier", "crue\nPaul: de janvier")
    assert archive.search("janvier", speaker="Paul") and not archive.search("janvier", speaker="Anne", exact=True)
    assert not any(archive.segment(1).checked)


def test_a_corrected_sentence_goes_whole_and_can_be_corrected_again(archive, add):
    entry = archive.segment(1)
    archive.correct(entry, entry.text.replace("Et la rivière", "La Sèvre"), only_changes=True)
    archive.reassign("ferme", sentence(archive, "La Sèvre passait devant la ferme."), "Paul")
    entry = archive.segment(1)
    archive.correct(entry, entry.text.replace("la ferme", "notre vieille grange"), only_changes=True)
    assert "Ouais.\nPaul: La Sèvre passait devant notre vieille grange.\nLéo?: Oui." in script(archive)
    assert archive.search("grange", speaker="Paul")


def test_a_transcript_without_speakers_can_be_given_some(archive, save):
    archive.add(save("talk.ctm", ctm("talk", "where were you born in the old mill")), "en")
    archive.reassign("talk", Stretch(0, 1.6), "Ann")
    archive.reassign("talk", Stretch(1.6, 9), "Bob")
    assert script_of(archive.transcript("talk")) == "Ann: where were you born\nBob: in the old mill"
    with pytest.raises(ConflictError, match="has corrections"):
        archive.remove("talk")
    archive.remove("talk", force=True)
    assert not archive.history() and b"Bob" not in archive.store.path.read_bytes()


def test_an_undo_names_the_later_change_that_builds_on_it(archive, add):
    first, other = archive.rename_speaker("ferme", "Léo", "Roux"), archive.rename_speaker("ferme", "Anne", "Q")
    second = archive.rename_speaker("ferme", "Roux", "Leroux")
    with pytest.raises(ConflictError) as refusal:
        archive.undo(first)
    assert (refusal.value.code, refusal.value.facts["later"]) == ("undo-blocked", second.number)
    for correction in (other, second, first):
        archive.undo(correction)
    assert script(archive) == PLAIN


def test_an_exchange_of_names_is_one_correction_that_survives_a_changed_file(archive, add):
    with pytest.raises(ConflictError, match="named 'Roux'"):
        archive.rename_speakers("ferme", {"Anne": "Roux", "Léo": "roux"})
    exchange = archive.rename_speakers("ferme", {"Anne": "Léo", "Léo": "Anne"})
    add(PLAIN, start=7)
    assert script(archive) == PLAIN.replace("Anne", "#").replace("Léo", "Anne").replace("#", "Léo")
    assert [(row.before, row.after) for made in archive.history() for row in made.relabellings] == [
        ("Anne", "Léo"),
        ("Léo", "Anne"),
    ]
    archive.undo(exchange)
    assert script(archive) == PLAIN


def test_an_undo_never_hands_words_to_someone_who_has_since_taken_the_name(archive, add):
    moved = archive.reassign("ferme", Stretch(0, 60), "Anne")
    archive.rename_speaker("ferme", "Anne", "Léo")
    with pytest.raises(ConflictError, match="undo that one first"):
        archive.undo(moved)


def test_changes_survive_a_file_that_is_shifted_reworded_and_labelled_the_other_way(archive, add):
    made = [archive.rename_speaker("ferme", "Léo", "Roux"), archive.reassign("ferme", sentence(archive, "Voilà."), "Z")]
    swapped = PLAIN.replace("Anne", "#").replace("Léo", "Anne").replace("#", "Léo").replace("Voilà", "Eh voilà")
    add(changed := f"Anne: Bonjour madame.\n{swapped}", start=7)
    assert script(archive) == changed.replace("Anne: Eh", "Z: Eh").replace("Anne", "Roux")
    for correction in reversed(made):
        archive.undo(correction)
    assert script(archive) == changed


def test_a_reassigned_sentence_that_leaves_the_file_leaves_the_history(archive, add):
    archive.reassign("ferme", sentence(archive, "Et la rivière passait devant la ferme."), "Paul")
    add(shorter := PLAIN.replace("Anne: Et la rivière passait devant la ferme.\n", ""))
    assert script(archive) == shorter and not archive.history()


@pytest.mark.parametrize("seed", range(4))
def test_any_history_gives_the_labels_of_a_simple_model(archive, save, seed):
    rng = np.random.default_rng(seed)
    lines = [(f"S{rng.integers(3)}", f"mot{n}a mot{n}b mot{n}c mot{n}d.") for n in range(30)]

    def add(start):
        archive.add(save("ferme.json", as_json(conversation("\n".join(map(": ".join, lines)), start=start))))

    add(0)
    states, made = [[name for name, _ in lines for _ in range(4)]], []
    for step in range(14):
        labels, action, words = states[-1], rng.integers(6), archive.transcript("ferme").words
        one, other = (str(name) for name in rng.choice(labels, 2))
        if action == 0:
            made.append(archive.rename_speaker("ferme", one, f"N{step}"))
            states.append([f"N{step}" if name == one else name for name in labels])
        elif action == 5 and one != other:
            made.append(archive.rename_speakers("ferme", names := {one: other, other: one}))
            states.append([names.get(name, name) for name in labels])
        elif action == 1 and one != other:
            made.append(archive.merge_speakers("ferme", one, other))
            states.append([other if name == one else name for name in labels])
        elif action == 2:
            first = int(rng.integers(110))
            made.append(archive.reassign("ferme", Stretch(words[first].start, words[first + 9].end), one))
            states.append(labels[:first] + [one] * 10 + labels[first + 10 :])
        elif action == 3 and made:
            archive.undo(made.pop())
            states.pop()
        else:
            add(step + 1)
        assert [s.speaker for s in archive.transcript("ferme").segments for _ in s.words] == states[-1]
        assert archive.speakers("ferme") == sorted(set(states[-1]))


def test_the_commands(archive, add, run):
    def command(name, *arguments):
        return run("archive", name, archive.store.path, *arguments)

    command("rename-speaker", "ferme", "Léo", "Roux")
    command("reassign", "ferme", "0:00", "2.8", "Paul")
    assert "correction 3" in command("merge-speakers", "ferme", "Anne", "Roux").stderr
    assert json.loads(command("speakers", "ferme", "--json").stdout) == ["Paul", "Roux"]
    assert "Anne → Roux" in command("history").stdout
    command("undo", 3)
    assert script(archive) == PLAIN.replace("Léo", "Roux").replace("Anne", "Paul", 1)
    assert command("reassign", "ferme", "soon", "later", "Paul").returncode


@pytest.mark.parametrize(
    ("in_file", "clashes", "history"),
    [("Martin", [("Roux", "Martin")], [("Martin", "Roux")]), ("Roux", [], []), ("Speaker 2", [], [("Speaker 2", "Roux")])],
)  # fmt: skip
def test_a_name_that_the_file_changes_too_is_a_clash_unless_they_agree(archive, save, in_file, clashes, history):
    archive.add(save("a.json", as_json(conversation(INTERVIEW))))
    archive.rename_speaker("a", "Léo", "Roux")
    (result,) = archive.add(save("a.json", as_json(conversation(INTERVIEW.replace("Léo", in_file)))))
    assert [(clash.kept, clash.in_file) for clash in result.clashes] == clashes
    assert [(row.before, row.after) for made in archive.history() for row in made.relabellings] == history
    assert archive.speakers("a") == ["Anne", "Roux"]

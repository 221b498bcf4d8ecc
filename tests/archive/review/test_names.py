"""The names of recordings and speakers: renaming, replacing, and what the exports show of them."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from helpers import spoken, srt
from interviews import INTERVIEW, as_json, conversation, script_of

import earmark
from earmark import Alternative, ConflictError, EarmarkError
from earmark.formats.write import OUTPUT_FORMATS


def names(archive):
    return {recording.name: archive.speakers(recording.name) for recording in archive.recordings()}


def text_in(content):
    if content.startswith(b"PK"):
        content = b"".join(map(ZipFile(BytesIO(content)).read, ZipFile(BytesIO(content)).namelist()))
    return content.decode().lower()


def test_a_replaced_name_is_in_no_export_and_one_undo_brings_it_back(archive, save, tmp_path, examples):
    def doubt(word):
        return replace(
            word, alternatives=(Alternative("d'Anatole", 0.3), Alternative("Caron", 0.1))[: 2 * word.doubtful]
        )

    script = INTERVIEW.replace("Léo", "Anatole").replace("Voilà", "Voilà Anatole")
    save("in/entretien_anatole2.json", as_json(conversation(script).map_words(doubt)))
    save("in/entretien_anatole2.mp3", (examples / "talk.mp3").read_bytes())
    save("in/film.vtt", "WEBVTT\n\n00:00.000 --> 00:02.000\n<v Anatole>Oui.\n\n00:02.000 --> 00:04.000\n<v Anne>Non.\n")
    archive.add(tmp_path / "in")
    before, places = names(archive), archive.replacements("anatole", "M. Roux")
    assert [place.kind for place in places] == ["recording", "speaker", "speaker", "words"]
    made = archive.replace(places)
    assert names(archive) == {"entretien_M. Roux2": ["Anne", "M. Roux"], "film": ["Anne", "M. Roux"]}
    for name in names(archive):
        assert [kind for kind in OUTPUT_FORMATS if "anatole" in text_in(archive.export(name, kind))] == []
    assert "caron" in text_in(archive.export("entretien_M. Roux2"))
    archive.undo(made)
    assert names(archive) == before and "d'anatole" in text_in(archive.export("entretien_anatole2"))


@pytest.mark.parametrize("path", ["in/tape-anatole", "in/Léo/tape"])
def test_an_elan_file_does_not_link_to_audio_under_a_name_that_was_changed(archive, save, tmp_path, examples, path):
    save(f"{path}.json", as_json(conversation(INTERVIEW))), save(f"{path}.mp3", (examples / "talk.mp3").read_bytes())
    save("in/Léo/anatole.srt", srt((0, 1, "Oui."))), save("in/Léo/anatole.mp3", (examples / "cours.mp3").read_bytes())
    archive.add([tmp_path / f"{path}.json", tmp_path / "in/Léo/anatole.srt"])
    made = archive.rename("tape-anatole", "tape") if "anatole" in path else archive.rename_speaker("tape", "Léo", "P1")
    assert b"MEDIA_URL" not in archive.export("tape", "eaf") and b"anatole.mp3" in archive.export("anatole", "eaf")
    archive.undo(made)
    assert f"{path}.mp3".encode() in archive.export(path.rpartition("/")[2], "eaf")


@pytest.mark.parametrize(
    ("said", "new", "folder", "linked"),
    [("Le Goff", "Martin", "LeGoff", False), ("o'neil", "Smith", "O'Neil", False), ("tape", "reel", "tapes", True)],
)
def test_an_elan_file_does_not_link_through_a_name_that_was_only_said(
    archive, save, examples, said, new, folder, linked
):
    save(f"{folder}/a.mp3", (examples / "talk.mp3").read_bytes())
    archive.add(save(f"{folder}/a.srt", srt((0, 2, f"It is {said} again."))))
    archive.replace(archive.replacements(said, new))
    assert (b"MEDIA_URL" in archive.export("a", "eaf")) == linked


@pytest.mark.parametrize("find", ["Victor Hugo", "victor hugo", "Victor-Hugo"])
def test_a_name_is_found_with_or_without_its_hyphen(archive, save, find):
    cues = (0, 4, "Sur la place Victor-Hugo."), (5, 9, "La rue Victor Hugo, et Victor - Hugo.")
    archive.add(save("VíctorHugo.srt", srt(*cues)), "fr")
    assert [place.text for place in archive.replacements("-", "+", whole_words=False)] == ["Victor-Hugo.", "-"]
    archive.replace(archive.replacements(find, "X"))
    (recording,) = archive.recordings()
    assert archive.transcript(recording.name).text.split() == "Sur la place X. La rue X, et Victor - Hugo.".split()
    assert recording.name == "X"


@pytest.mark.parametrize("find", ["Jean Noël", "Jean-Noël", "jean\u2011noel"])
@pytest.mark.parametrize("speaker", ["Jean Noel", "Jean-Noël", "JEAN\u2011NOEL"])
def test_a_speaker_is_found_with_or_without_hyphen_and_accents(archive, save, find, speaker):
    archive.add(save("a.json", as_json(conversation(INTERVIEW.replace("Léo", speaker)))))
    archive.replace(archive.replacements(find, "X"))
    assert archive.speakers("a") == ["Anne", "X"]


@pytest.mark.parametrize("label", ["Speaker 1", "Locuteur 1", "Track 1"])
def test_naming_a_numbered_speaker_keeps_the_elan_link(archive, save, tmp_path, examples, label):
    save("speakers/locuteurs/Track01.json", as_json(conversation(INTERVIEW)).replace("Anne", label))
    save("speakers/locuteurs/Track01.mp3", (examples / "talk.mp3").read_bytes())
    archive.add(tmp_path / "speakers")
    archive.rename_speaker("Track01", label, "Anne")
    assert b"speakers/locuteurs/Track01.mp3" in archive.export("Track01", "eaf")


@pytest.mark.parametrize(
    ("find", "replacement", "speakers"),
    [
        ("Shiela", "sheila", ["Sheila", "Speaker 1"]),
        ("Shiela", "", ["Sheila", "Speaker 1", "Speaker 2"]),
        ("speaker 1", "Ann", ["Ann", "Sheila", "Shiela"]),
        ("speaker", "host", ["Sheila", "Shiela", "Speaker 1"]),
    ],
)
def test_replacing_in_speakers_names(archive, save, find, replacement, speakers):
    talk = conversation("Sheila: Hello.\nShiela: Our speaker is here.\nSpeaker 1: Thanks.")
    archive.add(save("a.json", as_json(replace(talk, language="en"))))
    archive.replace(archive.replacements(find, replacement))
    assert archive.speakers("a") == speakers


@pytest.mark.parametrize(
    ("find", "name", "expected"),
    [
        ("Hélène Chavant", "Helene_Chavant_2", "Roux_2"),
        ("Hélène Chavant", "HeleneChavant1998", "Roux1998"),
        ("Hélène Chavant", "CHAVANT, Hélène - famille", "Roux - famille"),
        ("Chavant", "HeleneChavant1998", "HeleneRoux1998"),
        ("Chavant", "Neufchavant", None),
        ("Jean-Luc Chavant", "CHAVANT_Jean_Luc_2", "Roux_2"),
        ("Jean-Luc", "Luc_Jean", None),
        ("Sheila O’Neil", "Sheila ONeil (final)", "Roux (final)"),
        ("O'Neil", "o_neil-2", "Roux-2"),
        ("O Neil", "O'Neil 2", "Roux 2"),
        ("Nguyễn", "nguyen_1", "Roux_1"),
        ("1-5", "tape 15", None),
        ("a [b]", "a [b] c", "Roux c"),
        ("going to", "to going", None),
        ("1 5", "tape 15", None),
        ("- " * 60 + "x", "a" + "-" * 150, None),
    ],
)
def test_a_name_is_found_as_files_are_named(archive, save, find, name, expected):
    archive.add(save(f"{name}.srt", srt((0, 1, "Oui."))))
    assert [place.replacement for place in archive.replacements(find, "Roux")] == [expected] * bool(expected)


def test_a_lone_speakers_first_name_cannot_be_undone_under_the_next(archive, save):
    archive.add(save("a.srt", srt((0, 1, "Oui."))))
    first = archive.reassign("a", earmark.Stretch(0, 1), "Chavant")
    archive.replace(archive.replacements("Chavant", "Roux"))
    with pytest.raises(ConflictError, match="undo that one first"):
        archive.undo(first)


def test_a_new_name_lasts_through_adding_moving_and_editing(archive, save, tmp_path):
    cues = srt((0, 4, "The river rose over the old stone bridge in the night."))
    archive.add([path := save("in/tape.srt", cues), save("in/été.srt", srt((0, 1, "Hello.")))])
    first, second = archive.rename("tape", "Roux"), archive.rename("roux", " Roux 12/03 ")
    assert archive.add(path)[0].recordings == ("Roux 12_03",)
    path.unlink(), archive.predict()
    assert archive.add(save("moved/tape.srt", cues.replace("night", "dark")))[0].recordings == ("Roux 12_03",)
    assert archive.search("dark")[0].recording == "Roux 12_03"
    for bad, problem in (("ÉTÉ", "another recording"), (" ", "from 1 to 200"), ("Roux 12/03", "already has")):
        with pytest.raises(EarmarkError, match=problem):
            archive.rename("Roux 12_03", bad)
    with pytest.raises(EarmarkError, match="it is now named 'Roux 12_03'"):
        archive.transcript("tape")
    with pytest.raises(ConflictError, match="undo that one first"):
        archive.undo(first)
    archive.undo(second)
    assert list(names(archive)) == ["Roux", "été"]
    archive.remove("Roux")
    assert not archive.history() and b"Roux" not in archive.store.path.read_bytes()


def test_the_commands_rename_and_list_names(save, run):
    run("archive", "add", "a.earmark", save("ferme.json", as_json(conversation(INTERVIEW))))
    assert run("archive", "rename", "a.earmark", "ferme", "Léo 1998").returncode == 0
    listed = run("archive", "replace", "a.earmark", "léo", "X", "--apply").stdout
    assert "recording's name   [Léo 1998 → X 1998]" in listed and "speaker's name   [Léo → X]" in listed
    assert "ferme → Léo 1998" in run("archive", "history", "a.earmark").stdout


def test_a_web_page_keeps_its_audio_beside_an_elan_file_that_loses_its_link(archive, save, examples, run, tmp_path):
    save("in/roux.srt", srt((0, 1, "Oui."))), save("in/roux.mp3", (examples / "talk.mp3").read_bytes())
    archive.add(tmp_path / "in")
    archive.rename("roux", "P1")
    run("archive", "export", archive.store.path, "-f", "html", "-f", "eaf", "-o", tmp_path / "out")
    assert b"MEDIA_URL" not in (tmp_path / "out/P1.eaf").read_bytes()
    assert (tmp_path / "out/P1.html").stat().st_size > len(earmark.render(archive.transcript("P1"), "html")) + 10_000


@pytest.mark.parametrize("name", ["Éloïse", "A"])
def test_the_only_speaker_left_is_certain_and_is_named_in_documents(archive, save, name):
    archive.add(save("a.json", as_json(conversation(INTERVIEW))))
    archive.rename_speaker("a", "Léo", name)
    merged = archive.merge_speakers("a", "Anne", name)
    assert "?" not in script_of(archive.transcript("a"))
    assert f">{name}\u00a0:<" in ZipFile(BytesIO(archive.export("a", "docx"))).read("word/document.xml").decode()
    assert archive.export("a", "text").decode().startswith(f"{name}\u00a0: Vous")
    assert f'"speaker">{name}<' in archive.export("a", "html").decode().replace("Locuteur ", "")
    archive.undo(merged)
    assert f"{name}?" in script_of(archive.transcript("a"))


@pytest.mark.parametrize("label", ["Speaker 1", "SPEAKER_00", "spk_0", "A", "0"])
def test_a_recognisers_label_for_a_lone_voice_is_not_shown(label):
    assert earmark.render(spoken("Hello there.", speaker=label)) == "Hello there.\n"


def test_all_recordings_come_in_one_zip_even_if_one_fails(archive, save, tmp_path):
    save("in/été.srt", srt((0, 1, "Hello."))), save("in/b.srt", srt((0, 1, "Bye."))), save("in/b.mp3", "no audio")
    archive.add(tmp_path / "in")
    bundle = ZipFile(BytesIO(b"".join(archive.export_all("docx"))))
    assert {name: bundle.read(name) for name in bundle.namelist()} == {
        f"{name}.docx": archive.export(name, "docx") for name in ("b", "été")
    }
    assert ZipFile(BytesIO(b"".join(archive.export_all("html")))).namelist() == ["b - ERROR.txt", "été.html"]

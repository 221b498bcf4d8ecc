import re
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import spoken

import earmark
from earmark import EarmarkError, Gap, Segment, Style, Transcript, Word
from earmark.formats.text import write_terminal
from earmark.text.phonetics import sounds

TABLE_1 = spoken("Nous perdant de la hauteur *une *nourrice *consigne, de percuter", "fr")


def shown(transcript, **style):
    return earmark.render(transcript, "text", Style(**style)).strip()


def test_the_papers_four_modalities(save):
    assert shown(TABLE_1) == "Nous perdant de la hauteur une nourrice consigne, de percuter"
    assert shown(TABLE_1, marks="underline") == "Nous perdant de la hauteur [une?] [nourrice?] [consigne?], de percuter"
    assert shown(TABLE_1, marks="phonetic") == "Nous perdant de la hauteur /u_n_n_ou_r_i_s_k_on_s_i_gn/, de percuter"
    checked = earmark.mark_errors(
        TABLE_1, save("said.txt", "Nous perdons de la hauteur une nourrice qu'on signe de percuter")
    )
    assert shown(checked, marks="oracle") == "Nous [perdant?] de la hauteur une nourrice [consigne?], de percuter"


def test_sounds_beside_the_words_and_in_ipa():
    transcript = spoken("la *chambre *bleue.", "fr")
    assert shown(transcript, marks="phonetic", beside=True) == "la [chambre?] [bleue?] /ch_an_b_r_b_l_eu/."
    assert shown(transcript, marks="phonetic", alphabet="ipa") == "la /ʃɑ̃bʁblø/."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*les *amis", "/l_é_z_a_m_i/"),
        ("les *amis", "les /z_a_m_i/"),
        ("*les amis", "/l_é_z/ amis"),
        ("*les *copains", "/l_é_k_o_p_in/"),
        ("*les, amis", "/l_é/, amis"),
        ("*Oui. *Non", "/w_i/. /n_on/"),
        ("*20", "/v_in/"),
    ],
)
def test_liaisons_numbers_and_sentence_ends(text, expected):
    assert shown(spoken(text, "fr"), marks="phonetic") == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("ice cream", "eye_s_k_r_ee_m"), ("the choice", "dh_uh_ch_oy_s"), ("THIRTY", "th_ur_t_ee")]
)
def test_the_english_respelling(text, expected):
    assert sounds(text, "en") == expected


@pytest.mark.parametrize("language", ["en", "fr"])
def test_no_sound_of_a_common_word_is_lost_or_left_in_ipa(language):
    import wordfreq

    for word in filter(str.isalpha, wordfreq.top_n_list(language, 3000)):
        simple, ipa = sounds(word, language), sounds(word, language, ipa=True)
        assert re.fullmatch("[a-zéè]+(_[a-zéè]+)*", simple), word
        assert simple.count("_") + 1 >= len(re.sub("[ː\u0303\u0329]", "", ipa)) / 2.5, word


def test_what_cannot_be_shown_is_explained():
    with pytest.raises(EarmarkError, match="--language"):
        shown(spoken("*zut", None), marks="phonetic")
    with pytest.raises(EarmarkError, match="--reference"):
        shown(TABLE_1, marks="oracle")


def test_gaps_show_only_with_marks():
    transcript = replace(spoken("a b", pace=5), gaps=(Gap(4.6, 4.9), Gap(20, 22)))
    assert (shown(transcript), shown(transcript, marks="underline")) == ("a b", "a […] b […]")


def test_the_terminal_underlines_words_not_punctuation_and_wraps():
    text = write_terminal(TABLE_1, Style("underline"), 30, colour=False)
    assert "\x1b[4:4mconsigne\x1b[0m," in text
    assert "38;5" not in text
    assert re.sub("\x1b.*?m", "", text).splitlines() == [
        "Nous perdant de la hauteur une",
        "nourrice consigne, de percuter",
    ]


@pytest.mark.parametrize(("platform", "folder"), [("linux", "long" * 50), ("win32", "Hélène")])
def test_sounds_do_not_depend_on_where_earmark_is_installed(tmp_path, platform, folder):
    """Windows is only simulated: the library must be handed a path that it could read there."""
    script = f"""
import shutil, sys, espeakng_loader
from earmark.text import espeak
data = shutil.copytree(espeakng_loader.get_data_path(), {str(tmp_path / folder / "espeak-ng-data")!r})
library = espeakng_loader.get_library_path()
espeakng_loader.get_data_path, espeakng_loader.get_library_path, sys.platform = lambda: data, lambda: library, {platform!r}
espeak._library()
shutil.rmtree(data)
print(espeak.pronounce("chat", "fr"))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=False)
    assert done.stdout == "[['ʃ', 'a']]\n", done.stderr


def test_a_gap_between_two_turns_ends_the_first_and_does_not_move_the_second():
    said = [("Ann", 2), ("Ann", 5), ("Tom", 9)]
    segments = tuple(Segment(start, start + 1, (Word("Yes.", start, start + 1),), name) for name, start in said)
    talk = Transcript("en", segments, (Gap(3, 4), Gap(7, 8), Gap(11, 12)))
    assert earmark.render(talk, "text", Style("underline", times=True)).split("\n\n") == [
        "[00:00:02] Ann: Yes. […] Yes. […]",
        "[00:00:09] Tom: Yes. […]\n",
    ]

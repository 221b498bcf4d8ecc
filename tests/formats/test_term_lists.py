"""Lists and tables of terms, as people type and export them."""

import random
from pathlib import Path

import pytest

from earmark import EarmarkError, Term, Vocabulary, read_vocabulary
from earmark.formats.terms.lists import write_list

NAMES = ["Siobhán = shivawn", "ZAGG", "Jean-Loup Chrétien", "thylakoïde"]


def shown(given):
    return [f"{term.written} = {term.sound}" if term.sound else term.written for term in read_vocabulary(given).terms]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(save, encoding, newline):
    assert shown(save("names.txt", newline.join(NAMES).encode(encoding))) == NAMES


@pytest.mark.parametrize(
    "text",
    [
        "# Week 1\n\nStudents:\n- Siobhán=shivawn  # new\n• ZAGG\n\n  * Jean-Loup   Chrétien \n-thylakoïde\n---\n- ZAGG\n",
        "1. Siobhán = shivawn\n2) ZAGG\n3 - Jean-Loup Chrétien\n10.thylakoïde",
        "1.\tSiobhán = shivawn\n2.\tZAGG\n3.\tJean-Loup Chrétien\n4.\tthylakoïde",
        '"Siobhán" = "shivawn"\n\'ZAGG\'\n«\u00a0Jean-Loup Chrétien\u00a0»\n**thylakoïde**\n',
        "Siobhán = shivawn; ZAGG; Jean-Loup Chrétien\nthylakoïde.",
        "Names: Siobhán (pronounced shivawn), ZAGG, Jean-Loup Chrétien, et thylakoïde.",
        "Siobhán = shivawn,\nZAGG,\nJean-Loup Chrétien,\nthylakoïde\n",
        "Terms\nSiobhán = shivawn\nZAGG (a company)\nGuest: Jean-Loup Chrétien\nthylakoïde : sac, membrane\n",
        "Siobha\u0301n = shivawn\n\u200b<b>ZAGG</b>\nJean-Loup Chr&eacute;tien\nthylakoïde – membrane\n",
        "| Term | Sounds like |\n|---|---|\n| Siobhán | shivawn |\n| ZAGG | |\n| Jean-Loup Chrétien | |\n| thylakoïde | |\n",
        "Siobhán = shivawn\tZAGG\nJean-Loup Chrétien\nthylakoïde",
    ],
)  # fmt: skip
@pytest.mark.parametrize("name", ["names.txt", "names.md"])
def test_a_list_as_people_type_it(save, text, name):
    assert shown(save(name, text)) == NAMES


def test_another_code_page_needs_the_language_and_says_so(save, caplog):
    path = save("names.txt", "Достоевский\nПетербург\nРаскольников\n".encode("cp1251"))
    assert read_vocabulary(path, "ru").terms[0] == Term("Достоевский") and not caplog.text
    read_vocabulary(path)
    assert "give --language or save it as UTF-8" in caplog.text


def test_signs_that_belong_to_a_term_stay(save):
    terms = ["C#", "3M", "1,3-butadiene", "Apple, Inc.", "AT&T", "J. K. Rowling", "E. coli", "802.11n", "U.S.", ".NET"]
    assert shown(save("terms.txt", "\n".join(terms))) == terms
    assert shown(save("terms.txt", "acide ribonucléique (ARN)")) == ["acide ribonucléique", "ARN"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Id,Last name,First name,Email\n1,Ó Briain,Siobhán,s@example.org\n2,Roy,Léa,l@example.org\n", "Ó Briain|Siobhán|Roy|Léa"),
        ("Classe de 3e B;;\n;;\nÉlève;Né(e) le;Sexe\nLE GALL Maël;02/03/2011;M\nDUPRÉ Léa;04/05/2011;F\nTotal;2;\n", "Le Gall|Maël|Dupré|Léa"),
        ('Student,Section\n"Roy, Léa",Biology\n"Kerhuon, Noé",Biology\n', "Roy|Léa|Kerhuon|Noé"),
        ("First name,Last name,Pronunciation\nSiobhán,Roy,shivawn\nLéa,Nguyen,lay-ah nwin\n", "Siobhán = shivawn|Roy|Léa Nguyen = lay-ah nwin|Léa|Nguyen"),
        ('sep=;\nDéfinition;Terme\n"Un organite;\nvoir plus bas";Golgi\nLe messager;ARNm\n', "Golgi|ARNm"),
        ("Name\tTicker\nZAGG\tZAGG\nName\tTicker\nMonro\tMNRO\n", "ZAGG|Monro"),
        ("Gene,Description\nBRCA1,repairs\nTP53,guards\n", "BRCA1|TP53"),
        ("Roy,Léa,1.2E+01,Group A\nKerhuon,Noé,9,Group A\nDupré,Maël,8,Group B\nLe Gall,Zoé,7,Group B\n", "Roy|Léa|Kerhuon|Noé|Dupré|Maël|Le Gall|Zoé"),
        ("osmosis,the way that water crosses a membrane\nmitosis,how a cell is split in two\n", "osmosis|mitosis"),
        ("Term,Weight\nISO 9001,2\nN/A,1\n", "ISO 9001"),
        ("Name\nRoy\nKerhuon\n", "Roy|Kerhuon"),
        ("Roy,Kerhuon,osmosis\n", "Roy|Kerhuon|osmosis"),
        ("Term,Sounds like\n", ""),
    ],
)  # fmt: skip
def test_a_spreadsheets_export(save, text, terms):
    assert "|".join(shown(save("export.csv", text))) == terms


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Siobhán,shivawn\nNiamh,neev\n", "line 1: 'shivawn' could be another term, or how 'Siobhán' sounds"),
        ("a.csv", 'Term,Notes\nGolgi,"an organelle\nZAGG,a firm\nMonro,a firm\n', "line 2: a quote is not closed"),
        ("a.txt", "ZAGG\nSiobhán = shivawn, shivon\n", "line 2: 'shivon' could be a term or a second sound"),
        ("a.txt", "ZAGG\n\nmonroe -> Monro\n", "line 3: '->' could point either way"),
        ("a.txt", "Siobhán, shiv-AWN\nNiamh, neev\n", "line 1: 'shiv-AWN' could be another term"),
        ("a.txt", "ZAGG\n= shivawn\n", "line 2: nothing comes before"),
        ("a.txt", "a = b = c\n", "line 1: it has more than one '='"),
        ("a.txt", "ZAGG\n" * 30 + "one two three four five six seven eight nine\n", "line 31: .* too long for a term"),
        ("a.txt", "\n".join(f"Name{n}" for n in range(10_001)), "a vocabulary has at most 10,000"),
        ("a.txt", ", ".join(f"Name{n}" for n in range(10_001)), "a vocabulary has at most 10,000"),
        ("a.txt", b"RIFF\x24\x08\0\0WAVEfmt \x10\0\0\0" * 9, "is not a text file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_file_the_line_and_the_cause(save, name, text, message):
    with pytest.raises(EarmarkError, match=f"{name}: {message}"):
        read_vocabulary(save(name, text))


def test_duplicates_do_not_count_towards_the_limit(save):
    assert len(read_vocabulary(save("a.txt", "\n".join(f"Name{n % 10_000}" for n in range(10_050))))) == 10_000


def test_the_api_takes_a_path_terms_or_a_vocabulary(save):
    path, vocabulary = save("a.txt", "ZAGG\n"), Vocabulary((Term("Monro"),))
    assert shown(str(path)) == ["ZAGG"]
    assert shown(iter(["Roy, Léa", " ", "Niamh = neev", Term("Cytiva"), path])) == ["Roy, Léa", "Niamh = neev", "Cytiva", "ZAGG"]  # fmt: skip
    assert read_vocabulary(vocabulary) is vocabulary and not read_vocabulary(None)
    for wrong, message in ((Path("absent.txt"), "absent.txt: no such file"), ([("a", "b")], "not tuple")):
        with pytest.raises(EarmarkError, match=message):
            read_vocabulary(wrong)


PIECES = [*"Léa ZAGG name Term is the we 1. 3M - # // , ; | : ( ) [ ] \" ' « » * . -> & Inc. and total".split(), " ", " "]  # fmt: skip


def test_a_printed_list_reads_back_the_same(save):
    rng = random.Random(0)
    for _ in range(400):
        texts = [
            " ".join(rng.choices(PIECES, k=rng.randint(0, 2))) + rng.choice(["Roy", "name"]) + "".join(rng.choices(PIECES, k=rng.randint(0, 3)))
            for _ in range(rng.randint(1, 4))
        ]  # fmt: skip
        terms = tuple(dict.fromkeys(Term(text, rng.choice(["", "", "rwa, ee"])) for text in texts))
        assert read_vocabulary(save("a.txt", write_list(terms))).terms == terms


def test_any_text_gives_terms_or_a_clear_error(save):
    rng, read = random.Random(1), 0
    for _ in range(400):
        text = "".join(rng.choices([*PIECES, *"\n\n\n\t,,=\xad"], k=rng.randint(0, 40)))
        try:
            terms = read_vocabulary(save(rng.choice(["a.txt", "a.csv", "a.md"]), text), "en").terms
        except EarmarkError as error:
            assert ": line " in str(error), text
        else:
            read += bool(terms)
    assert read > 100

"""Scoring what participants write."""

import random

import pytest
from rapidfuzz.distance import Levenshtein

from earmark.study.plan import Question
from earmark.study.scoring import is_right, word_errors

MISSPELT = {
    "en": """giraffe=girafe February=Febuary stopped=stoped receive=recieve the=teh because=becuase friend=freind
        bicycle=bycicle forty=fourty twelfth=twelth Wednesday=Wensday occurred=occured library=libary colour=color
        tomorrow=tommorow Thursday=Thrusday September=Septmber their=there""",
    "fr": """girafe=giraffe accueil=acceuil langage=language parmi=parmis beaucoup=beacoup appeler=apeller
        février=fevier adresse=addresse dilemme=dilemne fontaine=fontiane escabeau=escabo cinquième=cinqième
        mangé=manger aujourd'hui=aujourdhui Grenette=Grenete porte=prote""",
}
DIFFERENT = {
    "en": """house=horse hopped=hoped dessert=desert Thursday=Tuesday Thursday=Tusday baker=barker sixty=sixteen
        sixty=sixy fifteen=fifty form=from Iran=Iraq lavish=slavish 1910=1911 quite=quiet September=November""",
    "fr": """poisson=poison dessert=désert deux=de six=dix douze=onze jeu=je lisait=lissait route=roue juin=juillet
        Marie=Maria treize=seize perdons=perdant Nantes=Mantes tues=pues doré=doge""",
}


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_misspelling_is_forgiven_and_a_different_word_is_not(language):
    for pairs, right in ((MISSPELT, True), (DIFFERENT, False)):
        for said, typed in (pair.split("=") for pair in pairs[language].split()):
            assert (word_errors(said, typed, language)[0] == 0) == right, typed
            assert is_right(Question(ask="?", answer=said), typed, language) == right, typed


@pytest.mark.parametrize(
    ("language", "said", "written", "errors"),
    [("fr", "Ils ont mangé ces pommes", "il on manger ses pomme", 0), ("fr", "j'ai été à l'école", "jai ete a lecole", 0),
     ("fr", "quelque chose", "quel que chause", 0), ("fr", "nous risquons", "nous n_ou_r_i_s", 1), ("en", "their two knights", "there 2 nights", 0),
     ("en", "maybe it flew", "may be it flu away", 1), ("en", "a red boat", "", 3), ("en", "a red boat", "a boot", 2),
     ("de", "ein Haus", "ein Maus", 1)],
)  # fmt: skip
def test_the_errors_of_a_passage(language, said, written, errors):
    assert word_errors(said, written, language)[0] == errors


@pytest.mark.parametrize(
    ("language", "answer", "right", "wrong"),
    [("en", "20", "20|twenty|about 20 people|twnety|20.|May 20, 1990", "25|120|twenty-five|twenty fiv|1920|20.5|20,000|-20|20 or 30|20th|2|200|"),
     ("en", "112", "one hundred and twelve", "12|1112|112,000"), ("en", "4", "four of them", "for ages|14|four and a half"),
     ("en", "pear tree", "in a pair tree|a peartree", "a tree|a bear tree"), ("en", "20 miles", "twenty miles, I think", "120 miles"),
     ("fr", "20", "vingt|il a 20 ans|vingts", "25|80|120|21|vingt et un|quatre-vingts|20 000|20,5|du vin"),
     ("fr", "2", "deux mois", "beaucoup de mois|22|douze"), ("fr", "1910", "en dix-neuf cent dix", "1911|910|1970"),
     ("fr", "le contrôleur", "contrôleur|un contrôleur|controleur|c'est le vieux contrôleur", "le|le conducteur"),
     ("fr", "de l'escabeau", "escabeau|d'un escabo", "de l'échelle"), ("fr", "l'eau", "eau|de leau", "au vin"),
     ("fr", "un mois", "1 mois|le mois", "des mois|deux mois|21 mois"), ("fr", "à la gare", "gare|à une gare|il va à la gare", "devant la gare"),
     ("fr", "ce soir", "le soir", "hier soir"),
     ("fr", "en 1910", "1910", "1911|avant 1910"), ("fr", "un", "1", "le|deux"), ("fr", "le son", "son", "le"),
     ("en", "in the box", "box|a box|it is in the box", "under the box|on the box|in the"), ("en", "his mother", "the mother", "his father|her mother"),
     ("en", "a hundred", "100", "200"), ("en", "A", "a", "b"),
     ("de", "20", "zwanzig", "25|120")],
)  # fmt: skip
def test_a_free_answer(language, answer, right, wrong):
    question, given = Question(ask="?", answer=answer), f"{right}|{wrong}".split("|")
    assert [each for each in given if is_right(question, each, language)] == right.split("|")


@pytest.mark.parametrize("language", ["en", "fr"])
def test_no_number_passes_for_another(language):
    for answer in (1, 2, 6, 10, 16, 20, 60, 100):
        question = Question(ask="?", answer=answer)
        assert [n for n in [*range(130), 200, 1000, 1020, 2016] if is_right(question, str(n), language)] == [answer]


def test_the_errors_are_named():
    mistakes = word_errors("j'ai ouvert la porte du jardin ce soir", "alors jai ouvert la fenêtre du jardain", "fr")[2]
    assert list(map(str, mistakes)) == ["“alors” added", "“fenêtre” for “porte”", "“ce soir” missing"]


def test_the_named_errors_add_up_to_the_edit_distance():
    rng = random.Random(0)
    for _ in range(300):
        said, written = (rng.choices(["cat", "house", "green"], k=rng.randrange(9)) for _ in range(2))
        assert word_errors(" ".join(said), " ".join(written), "en")[0] == Levenshtein.distance(said, written)

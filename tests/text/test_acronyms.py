import pytest

from earmark.text.phonetics import sounds

SAID = {
    "fr": """si on les y=s_i_on_l_é_z_i; y=i; vas-y=v_a_z_i; Y a-t-il=i_a_t_i_l; le Y=l_e_i_g_r_è_k; l'=l; c'=s; l' eau=l_o;
        l'IUT=l_i_u_t_é; l’I.U.T.=l_i_u_t_é; les IUT=l_é_z_i_u_t_é; l'UE=l_u_eu; l'HLM=l_a_ch_è_l_è_m; l'OMS=l_o_è_m_è_s;
        les HLM=l_é_a_ch_è_l_è_m; SNCF=è_s_è_n_s_é_è_f; CEA=s_é_eu_a; l'OCDE=l_o_s_é_d_é_eu; RER=è_r_eu_è_r; l'ONU=l_o_n_u;
        l'OTAN=l_o_t_an; l'INSEE=l_in_s_é; SMIC=s_m_i_k; OK=o_k_é; IL Y A=i_l_i_a""",
    "en": """a=uh; is a=i_z_uh; A=uh; plan A is=p_l_a_n_ay_i_z; I=eye; US=y_oo_e_s; A.I.=ay_eye; UAE=y_oo_ay_ee; IT=eye_t_ee;
        IT IS=i_t_i_z; CEOs=s_ee_ee_oh_z; UCLA=y_oo_s_ee_e_l_ay; YMCA=w_eye_e_m_s_ee_ay; NASA's=n_a_s_uh_z; PIN=p_i_n;
        THE=dh_uh; FIRST=f_ur_s_t""",
}


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [(language, *case.strip().split("=")) for language, cases in SAID.items() for case in cases.split(";")],
)
def test_acronyms_and_single_letters_sound_as_they_are_spoken(language, text, expected):
    assert sounds(text, language) == expected


@pytest.mark.parametrize(
    ("language", "before", "text", "after", "expected"),
    [
        ("fr", "les", "y", "", "z_i"),
        ("fr", "si", "on", "y", "on_n"),
        ("fr", "un", "IUT", "", "n_i_u_t_é"),
        ("en", "vitamin", "A", "", "ay"),
        ("en", "Yes.", "A", "cat", "uh"),
        ("en", "TELL", "US", "MORE", "uh_s"),
    ],
)
def test_the_words_around_decide_liaisons_and_what_capitals_mean(language, before, text, after, expected):
    assert sounds(text, language, before, after) == expected

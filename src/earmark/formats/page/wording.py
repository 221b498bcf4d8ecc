"""The page's own words, in each language of its interface."""

Wording = dict[str, str]

WORDING: dict[str, Wording] = {
    "en": {
        "show": "Show", "none": "Plain", "underline": "Marked", "phonetic": "Sounds", "oracle": "Errors",
        "beside": "Keep the words beside their sounds", "count": "{:,} words, {:,} of them doubtful",
        "unscored": "{:,} words, without confidences", "play": "Play from", "audio": "Recording",
        "choose": "Choose the recording to hear the words", "gap": "speech not recognised", "sure": "{:.0%} sure",
        "choose_live": "If the event was recorded, choose the recording to hear the words",
        "unplayable": "The browser cannot play that file.",
        "or": "or", "nothing": "no word", "doubtful": "doubtful", "wrong": "wrong", "options": "Options",
        "speaker": "Speaker", "doubtful_speaker": "doubtful speaker", "colon": ":",
        "percent": "%", "quoted": "“{}”",
        "keys": "Keys: <kbd>M</kbd> changes what is shown, <kbd>N</kbd> and <kbd>P</kbd> go to the next and the "
        "previous mark, <kbd>K</kbd> plays or pauses",
        "hint": "Choose a word to hear it.", "next": "Next mark", "previous": "Previous mark", "marks": "Marks",
        "start": "Play", "pause": "Pause", "position": "Position", "speed": "Speed", "back": "Back to the sound",
        "legend": "Key", "word": "word", "word_sounds": "/w_ur_d/", "name": "Name?",
        "key_doubtful": "may be wrong", "key_wrong": "differs from the reference",
        "key_sounds": "how doubtful words sounded", "key_speaker": "may be someone else",
        "alphabet": "How to read the sounds", "ipa": "The sounds are in the International Phonetic Alphabet.",
    },
    "fr": {
        "show": "Affichage", "none": "Brut", "underline": "Signalé", "phonetic": "Sons", "oracle": "Erreurs",
        "beside": "Garder les mots à côté de leurs sons", "count": "{} mots, dont {} en doute",
        "unscored": "{} mots, sans indice de confiance", "play": "Écouter à partir de", "audio": "Enregistrement",
        "choose": "Choisissez l’enregistrement pour entendre les mots", "gap": "parole non reconnue",
        "choose_live": "Si la séance a été enregistrée, choisissez l’enregistrement pour entendre les mots",
        "unplayable": "Le navigateur ne peut pas lire ce fichier.",
        "sure": "sûr à {:.0%}", "or": "ou", "nothing": "aucun mot", "doubtful": "douteux", "wrong": "faux",
        "options": "Options", "speaker": "Locuteur", "doubtful_speaker": "locuteur incertain", "colon": "\u00a0:",
        "percent": "\u00a0%", "quoted": "«\u00a0{}\u00a0»",
        "keys": "Touches\u00a0: <kbd>M</kbd> change l’affichage, <kbd>N</kbd> et <kbd>P</kbd> vont à la marque "
        "suivante et à la précédente, <kbd>K</kbd> lance ou arrête",
        "hint": "Choisissez un mot pour l’entendre.", "next": "Marque suivante", "previous": "Marque précédente",
        "marks": "Marques", "start": "Lecture", "pause": "Pause", "position": "Position", "speed": "Vitesse",
        "back": "Revenir au son", "legend": "Légende", "word": "mot", "word_sounds": "/m_o/", "name": "Nom\u00a0?",
        "key_doubtful": "peut-être faux", "key_wrong": "diffère de la référence",
        "key_sounds": "le son des mots douteux", "key_speaker": "peut-être quelqu’un d’autre",
        "alphabet": "Comment lire les sons", "ipa": "Les sons sont notés en alphabet phonétique international.",
    },
}  # fmt: skip

SOUNDS_AS_IN = {
    "en": """a=c[a]t ah=f[a]ther air=h[air] ar=c[ar] aw=l[aw] ay=d[ay] ch=[ch]in dh=[th]is e=b[e]d ee=s[ee] eer=n[ear]
        eye=m[y] g=[g]et i=s[i]t j=[j]am ng=si[ng] oh=g[o] oo=f[oo]d oor=t[our] or=f[or] ow=n[ow] oy=b[oy] sh=[sh]ip
        th=[th]in uh=c[u]p ur=b[ir]d uu=g[oo]d y=[y]es zh=mea[s]ure""",
    "fr": """a=p[a]s an=v[en]t ch=[ch]at e=l[e] é=bl[é] è=m[è]re eu=p[eu] g=[g]are gn=li[gn]e i=l[i]t in=p[ain]
        j=[j]our ng=parki[ng] o=b[eau] on=b[on] ou=l[ou]p s=[s]i u=l[u] un=br[un] w=[ou]i y=fi[ll]e z=ro[s]e""",
}
"""Each sign of the simple alphabets that needs explaining, with a word that has its sound between brackets."""

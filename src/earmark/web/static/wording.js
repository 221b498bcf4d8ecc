// Each entry is English, then French.
const WORDING = {
  title: ["Live captions", "Sous-titres en direct"],
  waiting: ["Captions will appear here when someone speaks.", "Les sous-titres s’afficheront ici dès que l’on parlera."],
  back: ["Back to live", "Revenir au direct"],
  gap: ["speech not captioned", "parole non sous-titrée"],

  listening: ["Listening", "À l’écoute"],
  silent: ["Silence", "Silence"],
  behind: ["Running late", "En retard"],
  disconnected: ["No sound source", "Pas de source"],
  ended: ["Ended", "Terminé"],
  offline: ["Reconnecting…", "Reconnexion…"],
  refused: ["This link is not valid: ask for a new one", "Ce lien n’est pas valide : demandez-en un autre"],

  show: ["Show", "Affichage"],
  none: ["Plain", "Brut"],
  underline: ["Marked", "Signalé"],
  phonetic: ["Sounds", "Sons"],
  settings: ["Settings", "Réglages"],
  amount: ["Doubtful words to mark", "Mots douteux à signaler"],
  few: ["Few", "Peu"],
  some: ["Some", "Moyen"],
  many: ["Many", "Beaucoup"],
  size: ["Text size", "Taille du texte"],
  s: ["S", "S"], m: ["M", "M"], l: ["L", "L"], xl: ["XL", "XL"],
  contrast: ["Contrast", "Contraste"],
  dark: ["Dark", "Sombre"],
  light: ["Light", "Clair"],
  yellow: ["Yellow", "Jaune"],
  lines: ["Lines", "Lignes"],
  all: ["All", "Toutes"],
  language: ["Interface", "Interface"],
  en: ["English", "English"],
  fr: ["Français", "Français"],
  beside: ["Keep words beside their sounds", "Garder les mots à côté de leurs sons"],
  keys: ["Keys: M changes the marks, + and − the size", "Touches : M change l’affichage, + et − la taille"],
  download: ["Download:", "Télécharger :"],
  text: ["Text", "Texte"],
  done: ["Done", "Fermer"],

  sound: ["Your sound", "Votre son"],
  microphone: ["Use the microphone", "Utiliser le micro"],
  tab: ["Use a tab’s audio", "Utiliser le son d’un onglet"],
  stop: ["Stop", "Arrêter"],
  level: ["Level", "Niveau"],
  denied: ["The browser gave no sound. Allow it in the address bar, then try again.",
    "Le navigateur n’a pas donné de son. Autorisez-le dans la barre d’adresse, puis réessayez."],
  mute: ["That was shared without its audio. Choose a tab and tick “Share audio”.",
    "Ce partage est sans son. Choisissez un onglet et cochez « Partager le son »."],
  replaced: ["Another page is now sending the sound.", "Une autre page envoie maintenant le son."],
  invite: ["For the room", "Pour la salle"],
  code: ["QR code of the readers’ link", "Code QR du lien de lecture"],
  private: ["This link works on this computer only. For phones, start earmark with --host 0.0.0.0",
    "Ce lien ne marche que sur cet ordinateur. Pour les téléphones, lancez earmark avec --host 0.0.0.0"],
  readers: ["Readers:", "Lecteurs :"],
  overlay: ["Overlay for OBS", "Incrustation pour OBS"],
};

export const say = (key) => WORDING[key]?.[document.documentElement.lang === "fr" ? 1 : 0] ?? key;

export function translate(language) {
  document.documentElement.lang = language;
  document.title = say("title");
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-say-alt]")) node.alt = say(node.dataset.sayAlt);
  for (const node of document.querySelectorAll("[data-say-label]")) node.ariaLabel = say(node.dataset.sayLabel);
}

// Shows a message that follows any later change of language.
export function tell(node, key) {
  if (node.dataset.say === key) return;
  node.dataset.say = key;
  node.textContent = say(key);
}

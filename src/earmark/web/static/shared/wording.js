// The pages' texts. Each page registers its own with `learn`, as a key with an English and a French text.
const WORDING = {};

export const learn = (entries) => Object.assign(WORDING, entries);
export const knows = (key) => Object.hasOwn(WORDING, key);

// Returns a key's text in the page's language, with any {names} filled from `values`.
// A text may hold {one|several}, of which `values.count` chooses one.
export function say(key, values = {}) {
  const language = document.documentElement.lang;
  const text = WORDING[key]?.[language === "fr" ? 1 : 0] ?? key;
  const agreed = (_, one, several) => (new Intl.PluralRules(language).select(values.count) === "one" ? one : several);
  return text.replace(/{([^{}|]*)\|([^{}|]*)}/g, agreed).replace(/{(\w+)}/g, (_, name) => values[name]);
}

export const browserLanguage = () => (navigator.language.startsWith("fr") ? "fr" : "en");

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

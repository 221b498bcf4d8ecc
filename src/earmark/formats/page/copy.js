// Copying and printing. A copy has the marks and none of the controls: `[word?]` as plain text, underlines as rich text.

/** The selected part of an element, inside copies of all its ancestors up to that element. */
function selectedIn(element, selected) {
  const range = document.createRange();
  range.selectNodeContents(element);
  if (selected.compareBoundaryPoints(Range.START_TO_START, range) > 0) range.setStart(selected.startContainer, selected.startOffset);
  if (selected.compareBoundaryPoints(Range.END_TO_END, range) < 0) range.setEnd(selected.endContainer, selected.endOffset);
  let part = range.cloneContents();
  for (let node = range.commonAncestorContainer; node !== element.parentNode; node = node.parentNode) {
    if (node.nodeType !== Node.ELEMENT_NODE) continue;
    const outer = node.cloneNode(false);
    outer.append(part);
    part = outer;
  }
  return part;
}

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A node's text and HTML, as the reader sees it. */
function copied(node, hidden, marked) {
  if (node.nodeType === Node.TEXT_NODE) return [node.data, escaped(node.data)];
  if (node.matches(hidden)) return ["", ""];
  const parts = [...node.childNodes].map((child) => copied(child, hidden, marked));
  const [text, html] = [0, 1].map((side) => parts.map((part) => part[side]).join(""));
  if (text && node.matches(marked)) return [`[${text}?]`, `<u>${html}</u>`];
  if (text && node.matches(".speaker")) return [text + document.body.dataset.colon, `<b>${html}${document.body.dataset.colon}</b>`];
  return [text, node.matches(".sounds") ? `<i>${html}</i>` : html];
}

document.addEventListener("copy", (event) => {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!range || range.collapsed || !range.intersectsNode(main)) return;
  const hidden = hiddenParts().replace("body:not(.live) .gap", document.body.matches(".live") ? ":not(*)" : ".gap");
  const marked = `${underlined()}, :is(.for-doubtful, .for-wrong) .sample`;
  const heading = [...document.querySelectorAll("h1, #legend li")].filter((line) => line.offsetParent && range.intersectsNode(line));
  const lines = [...heading, ...selectedIn(main, range).querySelectorAll("p")]
    .map((line) => copied(line, hidden, marked).map((side) => side.replace(/ {2,}/g, " ").trim()))
    .filter(([text]) => text);
  event.clipboardData.setData("text/plain", lines.map(([text]) => text).join("\n\n"));
  event.clipboardData.setData("text/html", `<meta charset="utf-8">${lines.map(([, html]) => `<p>${html}</p>`).join("")}`);
  event.preventDefault();
});

addEventListener("beforeprint", () => $("#alphabet")?.setAttribute("open", ""));

// Takes the files and folders that are dropped anywhere on the page, which a browser would otherwise leave to open them.

const promised = (call) => new Promise((resolve, reject) => call(resolve, reject));

async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await promised(entry.file.bind(entry)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length; ) {
    found.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return found;
}

// A drop's items can be read only during its event, so this takes them all before it waits for any.
async function filesOf({ items }) {
  const dropped = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? filesUnder(entry) : { file, path: file.name })))).flat();
}

// Calls `take` with a promise of the files, each with its `path` inside what was dropped, and with the element under them.
export function takeDrops(take) {
  const ofFiles = (handle) => (event) => event.dataTransfer.types.includes("Files") && handle(event, event.preventDefault());
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", ofFiles(() => highlight(true)));
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || highlight(false));
  addEventListener("drop", ofFiles(({ dataTransfer, target }) => take(filesOf(dataTransfer), target, highlight(false))));
}

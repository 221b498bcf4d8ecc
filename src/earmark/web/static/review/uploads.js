// The files that the user has chosen to add, and their upload. Both go on while the user is in another view.
import { failure } from "../shared/page.js";
import { addressOf, get, post, randomName } from "./client.js";

const UNREAD_DOCUMENT = /\.(doc|rtf|pages|wpd|wps|pdf)$/i;
const HIDDEN = /\/(\.|~\$|(thumbs\.db|desktop\.ini)$)/i; // what a system or Word leaves in a folder

// Each of `files` and `vocabularies` has its `file` and `path`, and perhaps a `problem` or its `upload` on the server.
// `ignored` has the paths of the other files in the chosen folders. During an upload, `progress` goes from 0 to 1.
export const chosen = { files: [], vocabularies: [], ignored: [], progress: null };

// Sends a `change` event when the choice changes, and a `progress` event as the upload goes on.
export const uploads = new EventTarget();
const notify = (kind = "change") => uploads.dispatchEvent(new Event(kind));

let stopping; // the controller of the upload under way
let unanswered; // the last request for jobs, while it is unknown whether it arrived

export const isUploading = () => chosen.progress !== null;
export const usable = (kind = "files") => chosen[kind].filter((one) => !one.problem);

function discard(one) {
  if (one.upload) post("upload/discard", { upload: one.upload }).catch(() => {}); // the server drops it anyway when it stops
  delete one.upload;
}

// Adds to the `files` or the `vocabularies`. Of a folder, it takes only the kinds of file that an archive reads.
export async function choose(kind, given) {
  const { upload_limit: limit, endings } = await get("about");
  const isDocument = (path) => kind === "files" && UNREAD_DOCUMENT.test(path);
  const isWanted = ({ path }) => !path.includes("/") || isDocument(path) || endings.some((ending) => path.toLowerCase().endsWith(ending));
  const identity = ({ path, file }) => JSON.stringify([path, file.size, file.lastModified]);
  const known = new Set(chosen[kind].map(identity));
  const visible = given.filter(({ path }) => !HIDDEN.test(path));
  const wanted = visible.filter(isWanted);
  const problemOf = ({ file, path }) => (isDocument(path) ? { code: "document" } : file.size > limit ? { code: "too-large", limit } : !file.size && { code: "empty-file" });
  chosen[kind].push(...wanted.filter((one) => !known.has(identity(one))).map((one) => ({ ...one, problem: problemOf(one) })));
  chosen[kind].sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  chosen.ignored = [...new Set([...chosen.ignored, ...visible.filter((one) => !isWanted(one)).map((one) => one.path)])].sort();
  notify();
}

export function unchoose(...unwanted) {
  const gone = new Set(unwanted);
  gone.forEach(discard);
  for (const kind of ["files", "vocabularies"]) chosen[kind] = chosen[kind].filter((one) => !gone.has(one));
  if (!chosen.files.length) chosen.ignored = [];
  notify();
}

// `fetch` cannot report the progress of an upload, so this is an XMLHttpRequest.
function send({ file, path }, signal, onprogress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = onprogress;
    request.onloadend = () => (request.status === 200 && request.response ? resolve(request.response.upload) : reject(failure(request.status, request.response)));
    signal.onabort = () => request.abort();
    request.open("POST", addressOf("upload", { name: path }));
    request.send(file);
  });
}

async function sendAll(all, signal) {
  const sum = (some) => some.reduce((bytes, { file }) => bytes + file.size, 0);
  const total = sum(all);
  let sent = sum(all.filter((one) => one.upload));
  for (const one of all.filter(({ upload }) => !upload)) {
    const isReadable = await one.file.slice(0, 1).arrayBuffer().then(() => true, () => false);
    if (!isReadable) throw failure(400, { code: "unreadable", facts: { name: one.path } });
    signal.throwIfAborted();
    one.upload = await send(one, signal, ({ loaded }) => notify("progress", (chosen.progress = (sent + loaded) / total)));
    sent += one.file.size;
  }
}

function requestJobs(body) {
  const content = JSON.stringify(body);
  if (unanswered?.content !== content) unanswered = { content, id: randomName() };
  return post("jobs", { ...body, id: unanswered.id });
}

// Uploads the files and has them added with these settings. Returns the server's jobs, or nothing if the user stopped it.
// After a failure the files stay chosen, and another try sends only those that the server does not have.
export async function upload(settings) {
  const [files, vocabularies] = [usable(), usable("vocabularies")];
  const all = [...files, ...vocabularies];
  const { signal } = (stopping = new AbortController());
  const names = (some) => some.map((one) => one.upload);
  notify("change", (chosen.progress = 0));
  try {
    await sendAll(all, signal);
    signal.throwIfAborted();
    const { jobs } = await requestJobs({ ...settings, uploads: names(files), vocabulary_uploads: names(vocabularies) });
    for (const one of all) delete one.upload;
    unchoose(...files);
    return jobs;
  } catch (error) {
    if (signal.aborted || error.code === "no-upload") all.forEach(discard);
    if (!signal.aborted) throw error;
  } finally {
    notify("change", (chosen.progress = null));
  }
}

export const stopUpload = () => stopping.abort();

addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());

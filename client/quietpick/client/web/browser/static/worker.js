// Passes the page's requests to Python, fetches the site's files for it, and stores its libraries.
import { startPython } from "./python.js";
import { StoredFolder } from "./storage.js";

const DATA = "/data";
const STALL_MS = 20_000;
const NOT_SAVED =
  "That was not saved, because this browser has no room left or refuses to store it. Nothing was changed. " +
  "Free some space on this device and try again. You can still save a backup in Settings.";

let site, pyodide, app, folder;
let downloading = new AbortController();

async function start(settings, report) {
  site = settings.site;
  pyodide = self.pyodide = await startPython(site, report); // the benchmark reads its memory
  folder = new StoredFolder(pyodide.FS, DATA, `quietpick ${site}`);
  // Searching freshly imported modules for garbage would only slow the start.
  const collector = pyodide.pyimport("gc");
  collector.disable();
  app = pyodide.pyimport("quietpick.client.web.browser.app").BrowserPage(DATA, site, settings.name);
  collector.freeze();
  collector.enable();
  return (await folder.use(() => app.has_catalogue())).value;
}

// Calls a method of the Python app. Whatever it changed is on disk before this returns.
// A screen can be shown even on a full disk, so only a call that `changes` things then fails.
async function call(method, values, changes) {
  const { value, notSaved } = await folder.use(() => {
    const given = pyodide.toPy(values);
    const returned = app.call(method, given);
    const answer = returned.toJs({ dict_converter: Object.fromEntries });
    for (const proxy of [given, returned]) proxy.destroy();
    return answer;
  });
  if (notSaved && changes) {
    app.take_back();
    throw new Error(NOT_SAVED);
  }
  return value;
}

// The only request that depends on Python. `name` is a file of the site, as sync asks for it.
async function download({ name, limit }, report) {
  const abort = (downloading = new AbortController());
  let stall;
  const watch = () => {
    clearTimeout(stall);
    stall = setTimeout(() => abort.abort("stalled"), STALL_MS);
  };
  try {
    watch();
    report("Looking for the catalogue", 0, true);
    const response = await fetch(site + name, { cache: "no-store", credentials: "omit", signal: abort.signal });
    const chunks = [];
    let size = 0;
    for (const reader = response.ok && response.body.getReader(); reader && size <= limit; watch()) {
      const { value: chunk } = await reader.read();
      if (!chunk) break;
      chunks.push(chunk);
      size += chunk.length;
      if (name.startsWith("targets/")) report("Downloading the catalogue", size / limit, true);
    }
    report("Checking the catalogue", 0);
    return { status: response.status, content: new Uint8Array(await new Blob(chunks).arrayBuffer()) };
  } catch {
    return { fault: abort.signal.reason ?? "offline" };
  } finally {
    clearTimeout(stall);
    abort.abort();
  }
}

// Python never waits for the network. It names a file that it lacks, and is then called again.
async function withDownloads(method, values, report, changes) {
  const fetched = {};
  for (;;) {
    const answer = await call(method, [fetched, report, ...values], changes);
    if (!answer.wanted) return answer;
    fetched[answer.wanted.name] = await download(answer.wanted, report);
  }
}

async function respond(address, entries, report) {
  const fields = entries?.filter(([, value]) => typeof value === "string");
  const uploads = (entries ?? []).map(([, value]) => value).filter((value) => value.name);
  const size = uploads.reduce((sum, file) => sum + file.size, 0);
  const read = async (file) => [file.name, new Uint8Array(await file.arrayBuffer())];
  const files = size > app.max_upload ? [] : await Promise.all(uploads.map(read));
  return withDownloads("respond", [address, fields, files, size], report, entries !== undefined);
}

onmessage = async ({ data, ports: [port] }) => {
  if (data.cancel) return downloading.abort("cancelled");
  const report = (step, share, canCancel) => port.postMessage({ step, share, canCancel });
  try {
    let answer;
    if (data.start) answer = await start(data.start, report);
    else if (data.sync) answer = (await withDownloads("sync", [], report, true)).synced;
    else answer = await respond(data.address, data.entries, report);
    port.postMessage({ answer });
  } catch (error) {
    // The text of a Python error may quote a rating, so only its type is given.
    port.postMessage({ failure: error.type ? `The app failed (${error.type}). Reload it: your ratings are safe.` : error.message });
  }
};

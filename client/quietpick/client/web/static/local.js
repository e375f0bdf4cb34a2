// Connects page.js to the server of `quietpick open`.
import { start } from "./page.js";

const ROOT = `${location.origin}/${location.pathname.split("/")[1]}/`; // it ends with the secret
const STOPPED =
  "quietpick has stopped, or was started again, so this tab no longer works. Your ratings are safe. " +
  "Run “quietpick open” again, and use the tab that it opens.";

async function send(address, form) {
  const hasFiles = form && [...form.values()].some((value) => value instanceof File);
  const request = form && { method: "POST", body: hasFiles ? form : new URLSearchParams(form) };
  const response = await fetch(ROOT + address, request).catch(() => null);
  if (!response || response.status === 403) throw new Error(STOPPED);
  const [, filename] = /filename\*=UTF-8''(.*)/.exec(response.headers.get("Content-Disposition")) ?? [];
  if (filename) return { filename: decodeURIComponent(filename), content: await response.blob() };
  return { address: response.url.slice(ROOT.length), html: await response.text() };
}

const current = () => location.href.split("#")[0].slice(ROOT.length);
start({ current, href: (address) => ROOT + address, send }, true);

// Downloads every file of the app at once, and from then on serves them without the network.
// Publishing puts `APP` above this text: a version, and each file's path, size and SHA-256.

const SITE = self.registration.scope;
const PREFIX = `quietpick ${SITE} `; // other sites may share this origin
const CACHE = PREFIX + APP.version;
const WORKER_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'";
// A host need not know the media types, since browsers are given these.
const TYPES = {
  css: "text/css", html: "text/html", js: "text/javascript", json: "application/json",
  png: "image/png", svg: "image/svg+xml", wasm: "application/wasm",
};

async function download(file, count) {
  const response = await fetch(SITE + file.path, { cache: "no-cache", credentials: "omit" });
  if (!response.ok) throw new Error(`The site answered ${response.status} for ${file.path}.`);
  const counter = new TransformStream({
    transform(chunk, output) {
      count(chunk.length);
      output.enqueue(chunk);
    },
  });
  const content = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  const sha256 = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  // Some hosts add lines of their own to a web page, so that file alone is not compared.
  if (sha256 !== file.sha256 && file.path !== "index.html") throw new Error(`${file.path} arrived damaged.`);
  const type = TYPES[file.path.split(".").pop()] ?? "application/octet-stream";
  return new Response(content, { headers: { "Content-Type": type } });
}

async function downloadAll() {
  const channel = new BroadcastChannel(PREFIX);
  const total = APP.files.reduce((sum, file) => sum + file.size, 0);
  let received = 0;
  const count = (bytes) => channel.postMessage({ share: (received += bytes) / total });
  const responses = await Promise.all(APP.files.map((file) => download(file, count)));
  const cache = await caches.open(CACHE);
  for (const [index, file] of APP.files.entries()) await cache.put(SITE + file.path, responses[index]);
}

async function deleteOldVersions() {
  // The one before stays, for a tab that is starting from it just now.
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
}

async function answer(request, path) {
  const address = SITE + (path || "index.html");
  const stored = await caches.match(address, path.startsWith("app/") ? {} : { cacheName: CACHE });
  const response = stored ?? (await fetch(request));
  if (request.destination !== "worker") return response;
  const headers = { "Content-Type": TYPES.js, "Content-Security-Policy": WORKER_POLICY };
  return new Response(response.body, { status: response.status, headers });
}

addEventListener("install", (event) => event.waitUntil(downloadAll().then(() => skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(deleteOldVersions().then(() => clients.claim())));
// After a hard reload a tab is not under this worker's control, and asks to be.
addEventListener("message", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  const path = address.slice(SITE.length);
  const ours = path === "" || path.startsWith("app/") || APP.files.some((file) => file.path === path);
  if (address.startsWith(SITE) && ours) event.respondWith(answer(event.request, path));
});

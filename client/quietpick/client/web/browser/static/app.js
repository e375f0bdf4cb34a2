// Starts the app, and connects page.js to the Python that runs in worker.js.
// The page's addresses follow the # of the site's, so a browser never sends one to the host.
import { start } from "./page.js";

const SITE = new URL("../../", import.meta.url).href;
const SERVICE_WORKER = `${SITE}service-worker.js`;
const CHECK_EVERY_MS = 60 * 60 * 1000;
const CHECKED = `quietpick ${SITE} checked`;

const notice = document.getElementById("cannot-run");
const working = document.getElementById("working");
const [stepText, progressBar, cancelButton] = working.children;

function showProgress({ step, share, canCancel = false }) {
  working.hidden = false;
  stepText.textContent = `${step}…`;
  if (share) progressBar.value = share;
  else progressBar.removeAttribute("value");
  cancelButton.hidden = !canCancel;
}

// Another site's service worker, from higher up the path, may be in control at first.
const isControlled = () => navigator.serviceWorker?.controller?.scriptURL === SERVICE_WORKER;

// Waits until the service worker holds every file. Without one, the app works only online.
async function storeForOffline() {
  const workers = navigator.serviceWorker;
  if (!workers || isControlled()) return;
  const channel = new BroadcastChannel(`quietpick ${SITE} `);
  channel.onmessage = ({ data }) => showProgress({ step: "Downloading the app", share: data.share });
  const registration = await workers.register(SERVICE_WORKER).catch(() => null);
  const worker = registration?.active ?? registration?.waiting ?? registration?.installing;
  await new Promise((resolve) => {
    if (!worker || isControlled()) return resolve();
    workers.addEventListener("controllerchange", resolve);
    worker.addEventListener("statechange", () => worker.state === "redundant" && resolve());
    if (worker === registration.active) worker.postMessage("claim");
  });
  channel.close();
}

// `ask` sends the worker one message, and gives its answer.
function startWorker() {
  // The service worker sends this script with a Content-Security-Policy. Without one, the worker
  // has to start from a blob, which binds it by this page's policy.
  const script = new URL("worker.js", import.meta.url).href;
  const blob = new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" });
  const worker = new Worker(isControlled() ? script : URL.createObjectURL(blob), { type: "module" });
  const broken = new Promise((_, reject) => (worker.onerror = () => reject(new Error("One of its files could not be loaded."))));
  cancelButton.onclick = () => worker.postMessage({ cancel: true });

  async function ask(message) {
    const { port1, port2 } = new MessageChannel();
    let reported = false;
    const answered = new Promise((resolve, reject) => {
      port1.onmessage = ({ data }) => {
        if ("answer" in data) resolve(data.answer);
        else if ("failure" in data) reject(new Error(data.failure));
        else if ((reported = !message.background)) showProgress(data);
      };
    });
    worker.postMessage(message, [port2]);
    try {
      return await Promise.race([answered, broken]);
    } finally {
      port1.close();
      if (reported) working.hidden = true;
    }
  }
  return { ask, stop: () => worker.terminate() };
}

// A browser may clear a site's storage unless it has agreed not to. The page then offers a backup.
async function showWhetherEvictable() {
  document.documentElement.classList.toggle("evictable", !(await navigator.storage?.persisted?.()));
}

// Looks for a newer catalogue when a tab opens. What the visitor does, even a reload, adds no look.
async function keepUpToDate(ask) {
  if (Date.now() - sessionStorage.getItem(CHECKED) < CHECK_EVERY_MS) return;
  if (await ask({ sync: true, background: true })) sessionStorage.setItem(CHECKED, Date.now());
}

async function run() {
  showProgress({ step: "Starting" });
  await storeForOffline();
  const name = document.querySelector("meta[name=application-name]").content;
  let { ask, stop } = startWorker();
  const hasCatalogue = await ask({ start: { site: SITE, name } });
  // If this fails, the first screen says why.
  if (!hasCatalogue && (await ask({ sync: true }))) {
    sessionStorage.setItem(CHECKED, Date.now());
    // WebAssembly never gives memory back, and compiling and checking have taken a good deal.
    showProgress({ step: "Opening the catalogue" });
    stop();
    ({ ask, stop } = startWorker());
    await ask({ start: { site: SITE, name } });
  }

  let askedToKeep;
  await start({
    current: () => location.hash.slice(1),
    href: (address) => `#${address}`,
    async send(address, form) {
      const answer = await ask({ address, entries: form && [...form] });
      if (form) askedToKeep ??= navigator.storage?.persist?.();
      else await showWhetherEvictable(); // never after a click on a card, which must not move
      return answer;
    },
  });
  working.hidden = true;
  // A look that fails is not worth a message: the catalogue that is here still works.
  const look = () => keepUpToDate(ask).catch(() => {});
  if (hasCatalogue) look();
  addEventListener("online", look);
  setInterval(look, CHECK_EVERY_MS / 4);
}

if (notice.hidden) {
  run().catch((error) => {
    working.hidden = true;
    notice.hidden = false;
    notice.textContent =
      "The app could not start. Check your connection, and that this site may store data, then reload. " +
      `If that does not help, try a newer browser. (${error.message})`;
  });
}

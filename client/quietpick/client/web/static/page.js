// Every link and form works without this script. It sends the same requests in the background,
// and puts the answer in place of the page, so that nothing flashes or loses its place.
"use strict";

const TYPING_MS = 80;
const POLL_MS = 400;
const NOTE_MS = 15000;

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

let latest = 0; // the number of the request whose answer is wanted
let shown = location.pathname + location.search;
let typing, polling, fading;

// `part` is what to replace if the answer is the same page. A failure keeps what was `typed`.
async function load(address, { request, part = "main", typed = false } = {}) {
  const number = ++latest;
  clearTimeout(polling);
  document.body.classList.add("busy");
  let response, text;
  try {
    response = await fetch(address, request);
    text = await response.text();
  } catch {
    response = null;
  }
  if (number !== latest) return;
  document.body.classList.remove("busy");
  const page = response && new DOMParser().parseFromString(text, "text/html");
  if (!page || !one("main", page)) return sayStopped();

  const url = new URL(response.url);
  url.searchParams.delete("note");
  const moved = url.pathname !== location.pathname;
  showNotes(one("#notes", page).children);
  if (typed && !moved && one(".note.failed")) return;
  history[moved && !one("[data-poll]") ? "pushState" : "replaceState"](null, "", url);
  shown = location.pathname + location.search;
  replace(page, !moved && one(part) && one(part, page) ? part : "main", moved);
}

function replace(page, part, moved) {
  const focused = document.activeElement;
  const holder = focused.closest("[id]")?.id;
  const open = all("details[id][open]").map((details) => details.id);
  const scrolled = all(".grid").map((grid) => grid.scrollLeft);

  document.title = page.title;
  one("#search").hidden = one("#search", page).hidden;
  for (const each of ["#menu", "#foot", part]) one(each).replaceChildren(...one(each, page).childNodes);
  prepare();

  if (moved) {
    scrollTo(0, 0);
  } else {
    for (const id of open) document.getElementById(id)?.setAttribute("open", "");
    all(".grid").forEach((grid, at) => (grid.scrollLeft = scrolled[at] ?? 0));
  }
  if (focused.isConnected && focused !== document.body) return;
  // Cards are numbered by place, so the focus stays put while another title moves in.
  const place = (holder && document.getElementById(holder)) || one("main");
  const twin = all("button", place).find((button) => button.value === focused.value);
  const target = place.matches("main, input, select, button") ? place : twin || one("a, button", place);
  (target || one("main")).focus({ preventScroll: true });
}

function showNotes(notes) {
  one("#notes").replaceChildren(...notes);
  clearTimeout(fading);
  // One that can be undone, or that failed, stays until it is closed or replaced.
  if (!one("#notes form, #notes .failed")) fading = setTimeout(() => one("#notes").replaceChildren(), NOTE_MS);
}

function sayStopped() {
  const note = document.createElement("p");
  note.className = "note failed";
  note.textContent = "quietpick is not answering. Run `quietpick open` again, and use the new page.";
  showNotes([note]);
}

function prepare() {
  // A row of stars is one stop for Tab, and the arrow keys move within it.
  for (const group of all(".rating")) {
    const stop = all(".lit", group).pop() || group.lastElementChild;
    for (const button of group.children) button.tabIndex = button === stop ? 0 : -1;
  }
  if (one("[data-poll]")) polling = setTimeout(() => load(location.href), POLL_MS);
}

function addressOf(form) {
  const fields = [...new FormData(form)].filter(([, value]) => value);
  return `${form.getAttribute("action")}?${new URLSearchParams(fields)}`;
}

function refresh(form) {
  clearTimeout(typing);
  load(addressOf(form), { part: form.id === "search" ? "main" : "[data-results]" });
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.hasAttribute("data-reload")) return;
  event.preventDefault();
  if (form.method === "get") return refresh(form);
  if (form.ariaBusy) return;
  const data = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const address = submitter?.getAttribute("formaction") || form.getAttribute("action");
  form.ariaBusy = "true";
  await load(address, { request: { method: "POST", body }, typed: one(".field", form) !== null });
  form.ariaBusy = null;
});

document.addEventListener("input", ({ target }) => {
  if (target.type !== "search") return;
  clearTimeout(typing);
  typing = setTimeout(() => refresh(target.form), TYPING_MS);
});

document.addEventListener("change", ({ target }) => {
  if (target.type !== "search" && target.form?.hasAttribute("data-live")) refresh(target.form);
});

document.addEventListener("click", (event) => {
  // The second half of a double click would land on the title that has just moved in.
  if (event.detail > 1 && event.target.closest(".card button")) event.preventDefault();
  if (event.target.closest(".note .close")) {
    event.preventDefault();
    showNotes([]);
  }
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select, textarea")) return;
  const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[key];
  const control = all("[data-key]").find((it) => it.dataset.key === key);
  if (side && target.matches(".rating button")) target[side]?.focus();
  else if (control && !event.repeat) control.matches("input") ? control.select() : control.click();
  else return;
  event.preventDefault();
});

// A file may be dropped anywhere on a page that takes one.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const input = one(".drop input[type=file]");
    if (!input || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    input.form.classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    input.files = event.dataTransfer.files;
    input.form.requestSubmit();
  });
}

addEventListener("popstate", () => {
  if (shown !== location.pathname + location.search) location.reload();
});

document.documentElement.classList.add("scripted");
prepare();

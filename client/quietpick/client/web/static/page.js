// Sends the page's links and forms in the background, and puts each answer in place of the page.
// Under `quietpick open` they all work without this script too.
//
// An address is LIBRARY/SCREEN?FIELDS. A connection, from local.js or app.js, has three functions:
//   current()            the address that the browser's location stands for
//   href(address)        the link that stands for an address
//   send(address, form)  gives {address, html} or {filename, content}; with a form it posts
import { guardAgainstSlips, listenForDrops, listenForKeys } from "./input.js";

const TYPING_MS = 80;
const POLL_MS = 400;
const NOTE_MS = 15000;
const BASE = "https://page.invalid/"; // only for resolving relative addresses

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

let connection;
let shown = ""; // the address of the page on the screen
let latest = 0; // the number of the request whose answer is wanted
let typing, polling, fading;

const resolve = (link, from = shown) => new URL(link, BASE + from).href.slice(BASE.length);
const screenOf = (address) => address.split(/[?#]/)[0];

// `how` is "follow" for a link, "return" for the Back button, "filter" to replace only the
// results, or "stay". The last two act as "follow" if the answer is another screen.
async function load(address, how, form) {
  const number = ++latest;
  clearTimeout(polling);
  document.body.classList.add("busy");
  try {
    const answer = await connection.send(address.split("#")[0], form);
    if (answer.filename) save(answer);
    else if (number === latest) show(answer, how, address.split("#")[1]);
  } catch (error) {
    showFailure(error.message);
  } finally {
    if (number === latest) document.body.classList.remove("busy");
  }
}

function save({ filename, content }) {
  const link = Object.assign(document.createElement("a"), { download: filename });
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Leaves out the note, which belongs to one answer alone.
function lasting(address) {
  const url = new URL(address, BASE);
  url.searchParams.delete("note");
  return (url.pathname + url.search).slice(1);
}

function show(answer, how, anchor) {
  const page = new DOMParser().parseFromString(answer.html, "text/html");
  const address = lasting(answer.address);
  const moved = how === "follow" || how === "return" || screenOf(address) !== screenOf(shown);
  if (how !== "return" && moved && address !== shown && !one("[data-poll]")) {
    history.replaceState({ scrollY }, "");
    history.pushState(null, "", connection.href(address));
  } else {
    history.replaceState(history.state, "", connection.href(address));
  }
  shown = address;
  ownLinks(page);
  showNotes(one("#notes", page).children);

  const focused = document.activeElement;
  const holder = focused.closest("[id]")?.id;
  const open = all("main details[id][open]").map((details) => details.id);
  const scrolled = all(".grid").map((grid) => grid.scrollLeft);
  const position = scrollY;
  replaceParts(page, !moved && how === "filter");
  prepare();
  if (moved) {
    scrollTo(0, (how === "return" && history.state?.scrollY) || 0);
    document.getElementById(anchor)?.scrollIntoView();
  } else {
    for (const id of open) document.getElementById(id)?.setAttribute("open", "");
    scrollTo(0, position);
    all(".grid").forEach((grid, index) => (grid.scrollLeft = scrolled[index] ?? 0));
  }
  if (!focused.isConnected || focused === document.body) refocus(focused, !moved && holder);
}

function replaceParts(page, resultsOnly) {
  document.title = page.title;
  const results = resultsOnly ? all("[data-results]", page).map((part) => part.id) : [];
  const content = results.length && results.every((id) => document.getElementById(id)) ? results : ["main"];
  const searching = document.activeElement.closest("#search");
  for (const id of [...(searching ? ["menu"] : ["top"]), "foot", ...content]) {
    document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
}

// Gives the focus to the control that took the place of the one that had it.
function refocus(focused, holder) {
  const place = (holder && document.getElementById(holder)) || one("main");
  const twin = all("button", place).find((button) => button.textContent === focused.textContent);
  const target = place.matches("main, input, select, button, a") ? place : twin || one("a, button", place);
  (target || one("main")).focus({ preventScroll: true });
}

// Points each of the page's own links at the connection, so that it also opens in a new tab.
function ownLinks(root) {
  for (const link of all("a[href]:not([target])", root)) {
    link.dataset.address = resolve(link.getAttribute("href"));
    link.setAttribute("href", connection.href(link.dataset.address));
  }
}

function showNotes(notes) {
  one("#notes").replaceChildren(...notes);
  clearTimeout(fading);
  // A note that can be undone, or that reports a failure, stays until it is closed or replaced.
  if (!one("#notes form, #notes .failed")) fading = setTimeout(() => one("#notes").replaceChildren(), NOTE_MS);
}

function showFailure(text) {
  const note = Object.assign(document.createElement("div"), { className: "note failed" });
  const close = Object.assign(document.createElement("button"), { className: "close", textContent: "×" });
  close.setAttribute("aria-label", "Close this message");
  note.append(Object.assign(document.createElement("p"), { textContent: text }), close);
  showNotes([note]);
}

function prepare() {
  // A row of stars is one stop for Tab, and the arrow keys move within it.
  for (const group of all(".rating")) {
    const stop = all(".lit", group).pop() || group.lastElementChild;
    for (const button of group.children) button.tabIndex = button === stop ? 0 : -1;
  }
  if (one("[data-poll]")) polling = setTimeout(() => load(shown, "filter"), POLL_MS);
}

function filter(form) {
  clearTimeout(typing);
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  load(resolve(`${form.getAttribute("action")}?${fields}`), form.id === "search" ? "stay" : "filter");
}

async function onSubmit(event) {
  const { target: form, submitter } = event;
  event.preventDefault();
  if (form.getAttribute("method") !== "post") return filter(form);
  if (form.hasAttribute("aria-busy")) return;
  const fields = new FormData(form, submitter);
  form.setAttribute("aria-busy", "true");
  await load(resolve(submitter?.getAttribute("formaction") || form.getAttribute("action")), "stay", fields);
  form.removeAttribute("aria-busy");
}

function onClick(event) {
  const link = event.target.closest("a[data-address], .close");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".skip")) one("main").focus();
  else if (link.matches(".close")) closeNote(link.closest(".note"));
  else load(link.dataset.address, "follow");
}

// A note with an Undo button shrinks to that button.
function closeNote(note) {
  if (one("form", note) && !note.matches(".failed")) note.className = "earlier";
  else note.remove();
}

function onTyping({ target }) {
  if (target.type !== "search") return;
  clearTimeout(typing);
  const waitOrSend = () => (document.body.matches(".busy") ? onTyping({ target }) : filter(target.form));
  typing = setTimeout(waitOrSend, TYPING_MS);
}

// `loaded` says that the document already holds the current screen.
export async function start(given, loaded = false) {
  connection = given;
  guardAgainstSlips();
  listenForKeys();
  listenForDrops();
  document.addEventListener("submit", onSubmit);
  document.addEventListener("click", onClick);
  document.addEventListener("input", onTyping);
  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-live] :is(select, [type=checkbox], [type=radio])")) filter(target.form);
  });
  addEventListener("popstate", () => load(connection.current(), "return"));
  document.documentElement.classList.add("scripted");
  if (!loaded) return load(connection.current(), "return");
  shown = lasting(connection.current());
  history.replaceState(history.state, "", connection.href(shown) + location.hash);
  ownLinks(document);
  prepare();
}

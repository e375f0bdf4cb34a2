// Keys, dropped files, and slips of the hand.

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 30;

// A double click, or a key that is held down, makes one change and no more.
export function guardAgainstSlips() {
  const changes = (target) => target.closest("form[method=post] button") !== null;
  let change = null; // the latest single click, if it changed something

  function onClick(event) {
    if (!event.detail) return; // it came from the keyboard
    // Not every browser counts the taps of a finger.
    const tappedAgain =
      change &&
      matchMedia("(pointer: coarse)").matches &&
      event.timeStamp - change.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(event.clientX - change.clientX, event.clientY - change.clientY) < DOUBLE_TAP_PIXELS;
    if (tappedAgain || (event.detail > 1 && (change || changes(event.target)))) event.preventDefault();
    else change = changes(event.target) ? event : null;
  }

  function onKey(event) {
    const presses = event.key === "Enter" ? !event.target.matches("textarea") : event.key === " " && changes(event.target);
    if (event.repeat && presses) event.preventDefault();
  }

  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
}

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select, textarea")) return;
    const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[key];
    const control = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
    if (side && target.matches(".rating button")) target[side]?.focus();
    else if (control && !event.repeat) control.matches("input") ? control.select() : control.click();
    else return;
    event.preventDefault();
  });
}

// A file may be dropped anywhere on a screen that takes one.
export function listenForDrops() {
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      const input = (event.target.closest?.(".drop") ?? document).querySelector(".drop input[type=file]");
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      input?.form.classList.toggle("over", name === "dragover");
      if (name !== "drop" || !input) return;
      input.files = event.dataTransfer.files;
      input.form.requestSubmit();
    });
  }
}

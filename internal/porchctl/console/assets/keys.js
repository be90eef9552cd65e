// No single key decides anything: an approval always takes its own button.
let afterG = false;

function step(by) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const focus = document.activeElement;
  const lies = (where) => (stop) => stop !== focus && focus.compareDocumentPosition(stop) & where;
  const next = by > 0 ? stops.find(lies(Node.DOCUMENT_POSITION_FOLLOWING)) : stops.findLast(lies(Node.DOCUMENT_POSITION_PRECEDING));
  next?.focus();
}

function enter(id) {
  document.getElementById(id).focus();
  document.getElementById(id).select();
}

const keys = {
  j: () => step(1),
  k: () => step(-1),
  n: () => enter("ns"),
  t: () => document.getElementById("theme").click(),
  "/": () => enter(document.getElementById("q") ? "q" : "ns"),
  "?": () => document.getElementById("keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  const wasAfterG = afterG;
  afterG = false;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    const save = document.getElementById("save");
    if (save && event.key === "s" && !event.altKey) {
      event.preventDefault();
      save.click();
    }
  } else if (event.key === "Escape") {
    for (const open of document.querySelectorAll(".confirm[open]")) open.open = false;
    if (event.target.matches("input, textarea")) event.target.blur();
  } else if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    return;
  } else if (wasAfterG) {
    [...document.querySelectorAll("[data-go]")].find((page) => page.dataset.go === event.key)?.click();
  } else if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  } else {
    afterG = event.key === "g";
  }
});

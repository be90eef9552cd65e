// Brings a page up to date in place, so that focus, scrolling and typed text stay.
//
//   data-seal   stands for content that the reader may be about to decide on. If the server's differs, the element
//               stays as it is and is marked stale.
//   data-keep   is never touched.
//   data-unsaved  is never taken away.
//   data-queue  holds sealed elements. None is moved or taken away, so no other's button slides under the pointer.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.dataset.seal && fresh.dataset.seal) {
    if (old.classList.toggle("is-stale", old.dataset.seal !== fresh.dataset.seal)) return;
  }
  if (old.hasAttribute("data-keep") || old.hasAttribute("aria-busy") || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  if (old.hasAttribute("data-queue")) morphQueue(old, fresh);
  else morphChildren(old, fresh);
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// A form's id property can be one of its fields.
const idOf = (node) => node.getAttribute?.("id") ?? "";
const kindOf = (node) => idOf(node) || node.nodeName + (node.hasAttribute?.("data-keep") ?? "");

function morphChildren(old, fresh) {
  const byKind = Map.groupBy([...old.childNodes].reverse(), kindOf);
  const pairs = [...fresh.childNodes].map((child) => [byKind.get(kindOf(child))?.pop(), child]);
  for (const unused of [...byKind.values()].flat()) {
    if (unused.hasAttribute?.("data-unsaved")) unused.classList.add("is-stale");
    else unused.remove();
  }
  // Moving an element would take its focus away, so text makes way for it.
  let next = old.firstChild;
  for (const [twin, child] of pairs) {
    if (twin) morph(twin, child);
    while (twin?.nodeType === Node.ELEMENT_NODE && next && next.nodeType !== Node.ELEMENT_NODE) {
      const text = next;
      next = next.nextSibling;
      text.remove();
    }
    if (twin && twin === next) next = next.nextSibling;
    else old.insertBefore(twin ?? child, next);
  }
}

function morphQueue(old, fresh) {
  if (fresh.hasAttribute("data-loading")) return;
  const waiting = new Map([...fresh.children].map((card) => [idOf(card), card]));
  for (const card of [...old.children]) {
    const twin = waiting.get(idOf(card));
    waiting.delete(idOf(card));
    if (twin) morph(card, twin);
    else if (card.dataset.seal) card.classList.toggle("is-stale", !card.hasAttribute("aria-busy"));
    else card.remove();
  }
  // What a stale card has become waits until the reader asks for it.
  const shown = new Set([...old.querySelectorAll("[data-name]")].map((item) => item.dataset.name));
  const repeats = (card) => [...card.querySelectorAll("[data-name]")].some((item) => shown.has(item.dataset.name));
  old.append(...[...waiting.values()].filter((card) => !repeats(card)));
}

// unseal lets the next morph replace an element, and returns what carries the reader's input over to its successors.
export function unseal(element) {
  const message = element.querySelector("textarea")?.value;
  const included = new Map([...element.querySelectorAll("[data-name]")].map((item) => [item.dataset.name, item.checked]));
  delete element.dataset.seal;
  for (const answer of element.querySelectorAll(".answer")) answer.replaceChildren();
  return () => {
    for (const item of document.querySelectorAll("input[data-name]")) {
      if (!included.has(item.dataset.name)) continue;
      item.checked = included.get(item.dataset.name);
      const box = item.form.querySelector("textarea");
      if (box && message) box.value = message;
    }
  };
}

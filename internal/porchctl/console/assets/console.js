// Sends forms without leaving the page, so that a refusal never costs what was typed.
import { follow, parse, refresh, stopped } from "./live.js";
import { unseal } from "./morph.js";
import "./keys.js";

const toast = document.getElementById("toast");
let toastTimer;

function say(text) {
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 6000 + 50 * text.length);
}

function plainProblem(text) {
  return Object.assign(document.createElement("p"), { className: "problem", textContent: text });
}

// ask returns the page that the server answers with, or else the element that says what went wrong.
async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    const page = await parse(response);
    if (response.ok) return { page };
    const problem = response.status === 401 ? plainProblem(stopped) : page.getElementById("problem");
    problem?.removeAttribute("id");
    return { problem: problem ?? plainProblem(page.body.textContent) };
  } catch {
    return { problem: plainProblem(stopped) };
  }
}

async function send(form, button) {
  const answer = form.querySelector(".answer");
  const body = new URLSearchParams(new FormData(form, button));
  form.setAttribute("aria-busy", "true");
  button?.classList.add("working");
  answer.replaceChildren();
  const { page, problem } = await ask(form.getAttribute("action"), { method: "POST", body });
  const release = () => {
    form.removeAttribute("aria-busy");
    button?.classList.remove("working");
  };
  if (problem) {
    release();
    answer.append(problem);
    answer.scrollIntoView({ block: "nearest" });
    return refresh(() => {});
  }
  const outcome = page.getElementById("outcome");
  if (outcome.dataset.next) {
    release();
    form.removeAttribute("data-unsaved");
    sessionStorage.setItem("outcome", outcome.textContent);
    return location.assign(outcome.dataset.next);
  }
  await refresh(() => {
    release();
    for (const open of form.querySelectorAll(".confirm[open]")) open.open = false;
    for (const box of form.querySelectorAll("textarea")) box.value = "";
    // Only a card of the inbox makes way. The page of a revision keeps its seal.
    if (form.dataset.seal) return unseal(form);
  });
  release();
  say(outcome.textContent);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return event.submitter?.classList.add("working");
  event.preventDefault();
  if (!form.hasAttribute("aria-busy")) send(form, event.submitter);
});

async function showMore(link) {
  link.classList.add("working");
  const row = link.closest("tr");
  const { page, problem } = await ask(link.href);
  if (problem) row.firstElementChild.replaceChildren(problem);
  else row.replaceWith(...page.querySelector(".diff tbody").children);
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-more], [data-latest], [data-toggle], #theme");
  if (!target) return;
  event.preventDefault();
  if (target.matches("[data-more]")) {
    showMore(target);
  } else if (target.matches("[data-toggle]")) {
    const items = [...target.closest("form").querySelectorAll("[name=item]")];
    const all = items.every((item) => item.checked);
    for (const item of items) item.checked = !all;
    recount();
  } else if (target.matches("[data-latest]")) {
    refresh(() => {
      const carryOver = [...document.querySelectorAll(".is-stale:not([data-unsaved])")].map(unseal);
      return () => carryOver.forEach((carry) => carry());
    });
  } else {
    const root = document.documentElement;
    const dark = (root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
  }
});

function recount() {
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = count.closest("form").querySelectorAll("[name=item]:checked").length;
  }
}
document.addEventListener("change", recount);
document.addEventListener("refreshed", recount);

addEventListener("beforeunload", (event) => {
  const text = document.querySelector("[data-unsaved] textarea");
  if (text && text.value !== text.defaultValue) event.preventDefault();
});
addEventListener("pageshow", () => {
  for (const waiting of document.querySelectorAll(".working")) waiting.classList.remove("working");
  recount();
});

if (sessionStorage.getItem("outcome")) say(sessionStorage.getItem("outcome"));
sessionStorage.removeItem("outcome");
follow();

// Keeps the page level with the cluster.
import { morph } from "./morph.js";

const main = document.getElementById("main");
const trouble = document.getElementById("trouble");
const link = document.getElementById("link");

export const stopped = "The console does not answer. If porchctl ui has stopped, start it again and open its new " +
  "address in another tab. This page then carries on, with what you have typed.";

export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

function report(text) {
  trouble.hidden = !text;
  trouble.textContent = text;
  link.textContent = text ? "Not live" : "Live";
  link.classList.toggle("off", Boolean(text));
}

let asked = 0;

// refresh fetches the page again. before runs at the moment of the swap, and may return what to do after it.
export async function refresh(before) {
  // One that the reader has asked for overtakes any other.
  const turn = before ? ++asked : asked;
  const stamp = (!before && trouble.hidden && main.dataset.stamp) || "none";
  let response, page;
  try {
    response = await fetch(location.href, { headers: { "Porch-Stamp": stamp } });
    page = await parse(response);
  } catch {
    return report(stopped);
  }
  if (!before && turn !== asked) return;
  if (response.status === 401) return report(stopped);
  main.dataset.news = response.headers.get("Porch-News");
  if (response.status === 204) return;
  if (!response.ok && !main.querySelector(":scope > #problem")) {
    // What is on the screen may hold typed text, so it stays.
    const words = [...page.querySelectorAll("#problem > :is(h1, p)")].map((part) => part.textContent);
    return report("This page is out of date. " + words.join(": "));
  }
  report("");
  const after = before?.();
  morph(main, page.getElementById("main"));
  after?.();
  document.title = page.title;
  document.dispatchEvent(new Event("refreshed"));
}

// A browser has few connections for one address, so a tab that nobody sees holds none.
async function awaitNews() {
  const hidden = new AbortController();
  const changed = new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true, signal: hidden.signal }));
  try {
    if (document.hidden) return await changed;
    const news = fetch("/news?since=" + main.dataset.news, { signal: hidden.signal }).then((answer) => answer.text());
    return await Promise.race([news, changed]);
  } catch {
    return undefined;
  } finally {
    hidden.abort();
  }
}

export async function follow() {
  link.hidden = main.hasAttribute("data-still");
  while (!link.hidden) {
    const failing = !trouble.hidden || main.querySelector(":scope > #problem, #unreadable");
    if (failing && !document.hidden) await pause(4000);
    else if (!main.querySelector("[data-loading]") && (await awaitNews()) === main.dataset.news) continue;
    if (document.hidden) continue;
    const began = performance.now();
    await refresh();
    // A busy cluster is asked no more than a third of the time.
    await pause(Math.min(5000, Math.max(300, 2 * (performance.now() - began))) * !main.querySelector("[data-loading]"));
  }
}

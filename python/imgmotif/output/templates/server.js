"use strict";
// All state is in the address, so that pages can be bookmarked and Back works.
const element = (id) => document.getElementById(id);
const address = new URL(location);
let pending = null;

async function attempt(work) {
  element("problem").textContent = "";
  element("status").hidden = false;
  try {
    await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    element("problem").textContent = error.message;
  }
  element("status").hidden = true;
}

async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Replaces only the results, so that a slider stays in the hand that is moving it.
function refresh() {
  pending?.abort();
  pending = new AbortController();
  return attempt(async () => {
    const html = await (await request(address, { signal: pending.signal })).text();
    const focused = document.activeElement.id;
    const page = new DOMParser().parseFromString(html, "text/html");
    element("results").replaceWith(page.getElementById("results"));
    history.replaceState(null, "", address);
    if (focused) element(focused)?.focus();
  });
}

function upload(file) {
  if (!file) return;
  attempt(async () => {
    const headers = { "Content-Type": "application/octet-stream" };
    const token = await (await request("/upload", { method: "POST", body: file, headers })).text();
    const method = address.searchParams.get("method") ?? element("method").value;
    location.assign(`/search?${new URLSearchParams({ upload: token, method })}`);
  });
}

element("controls").addEventListener("change", ({ target }) => {
  if (target.type === "file") return upload(target.files[0]);
  for (const stale of ["start", "group", "credits"]) address.searchParams.delete(stale);
  address.searchParams.set(target.name, target.value);
  element("status").hidden = false;
  location.assign(address);
});

element("credits")?.addEventListener("input", ({ currentTarget }) => {
  const values = [...currentTarget.querySelectorAll("input")].map((slider) => slider.value);
  address.searchParams.set("credits", values.join(","));
  refresh();
});

document.addEventListener("click", ({ target }) => {
  const mark = target.dataset?.mark;
  if (!mark) return;
  const wasSet = address.searchParams.has(mark, target.value);
  for (const name of ["right", "wrong"]) address.searchParams.delete(name, target.value);
  if (!wasSet) address.searchParams.append(mark, target.value);
  refresh();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") upload(event.dataTransfer.files[0]);
  });
}

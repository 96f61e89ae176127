// Keeps the page of a deploy up to date. Without it, that takes a reload.
"use strict";

const mostLines = 3000;
const tones = { ok: "ok", changed: "changed", failed: "failed", unreachable: "failed", warning: "changed", retry: "changed", ignored: "changed", rescued: "changed" };

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function lineOf(line) {
  const what = element("span", (line.task ?? "") + (line.item ? ` (${line.item})` : ""));
  if (line.text) what.append(element("samp", line.text));
  const row = Object.assign(element("li", ""), { id: `line-${line.seq}` });
  row.append(element("time", line.time.slice(11, 19)), element("span", line.status, tones[line.status] ?? "note"), element("b", line.host ?? ""), what);
  return row;
}

// follow returns what adds a line. They are shown a few times a second, however fast they come.
function follow(log) {
  let waiting = [];
  log.scrollTop = log.scrollHeight;
  setInterval(() => {
    if (waiting.length === 0) return;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(...waiting.slice(-mostLines).map(lineOf));
    waiting = [];
    while (log.childElementCount > mostLines) log.firstElementChild.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }, 200);
  return line => waiting.push(line);
}

// refresher returns what renders the upper part anew, one request at a time, and keeps what is open or has the focus.
function refresher(live) {
  let busy = false;
  let again = false;
  return async function refresh() {
    again = busy;
    if (busy) return;
    busy = true;
    try {
      const answer = await fetch(`${location.pathname}?live`);
      if (!answer.ok) throw new Error(answer.statusText);
      const text = await answer.text();
      const open = [...live.querySelectorAll("details[open][id]")].map(details => details.id);
      const focused = live.contains(document.activeElement) ? document.activeElement.id : "";
      live.innerHTML = text; // the server's own template, in which all text is escaped
      for (const id of open) document.getElementById(id)?.setAttribute("open", "");
      document.getElementById(focused)?.focus({ preventScroll: true });
    } catch {
      setTimeout(refresh, 2000);
    }
    busy = false;
    if (again) refresh();
  };
}

function watch(live) {
  const log = document.querySelector("[data-tail]");
  const add = log ? follow(log) : () => {};
  const refresh = refresher(live);
  const lost = Object.assign(element("p", "The connection to the server is lost. Trying again…", "notice unknown"), { id: "lost", role: "status" });
  let offset = log ? live.dataset.offset : Number.MAX_SAFE_INTEGER;
  (function connect() {
    const events = new EventSource(`/api/v1/deployments/${encodeURIComponent(live.dataset.deploy)}/events?offset=${offset}`);
    events.addEventListener("open", () => lost.remove());
    events.addEventListener("status", refresh);
    events.addEventListener("log", event => {
      offset = event.lastEventId;
      add(JSON.parse(event.data));
    });
    events.addEventListener("end", () => events.close());
    // The browser would give up on an error page, which is what a proxy sends while the server restarts.
    events.addEventListener("error", () => {
      events.close();
      live.before(lost);
      setTimeout(connect, 1000);
    });
  })();
}

const live = document.querySelector("[data-deploy]");
if (live) watch(live);

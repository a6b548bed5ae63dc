"use strict";
const [task, progress, undo, trouble] = ["task", "progress", "undo", "trouble"].map((id) => document.getElementById(id));
let screen = {};
let busy = false;

// The page moves on only when the server has answered, which it does after the rating is on disk.
async function send(action, body = {}) {
  if (busy) return;
  busy = true;
  try {
    const response = await fetch(`${location.pathname}/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok && response.status !== 409) throw new Error(response.statusText);
    show(await response.json());
  } catch {
    say(action === "next" ? "The server cannot be reached." : "That was not saved. Check your connection and try again.");
    if (action === "next") setTimeout(() => send("next"), 3000);
  }
  busy = false;
}

function say(message) {
  trouble.textContent = message;
  trouble.hidden = !message;
}

function show(next) {
  screen = next;
  say(screen.message);
  progress.textContent = `${screen.done} done` + (screen.left ? `, at most ${screen.left} to go` : "");
  undo.disabled = !screen.undo;
  document.body.dataset.state = screen.task ? "task" : screen.left ? "waiting" : "finished";
  if (screen.task) {
    task.innerHTML = screen.html; // escaped by the server's template
    task.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (screen.left) {
    task.innerHTML = "<h1>One moment</h1><p>Other raters have the remaining tasks open. This page goes on by itself if one is left for you.</p>";
    setTimeout(() => screen.task || send("next"), 1000);
  } else {
    task.innerHTML = "<h1>All done</h1><p>Thank you. You can close this page.</p>";
  }
}

task.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second click of a double click would land on the next task.
  if (button && event.detail < 2) send("rate", { task: screen.task, value: Number(button.dataset.value) });
});
undo.addEventListener("click", () => send("undo", { task: screen.undo }));
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() === "u") undo.click();
  else if (/^\d$/.test(event.key)) task.querySelector(`button[data-value="${event.key}"]`)?.click();
});
send("next");

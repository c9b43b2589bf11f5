// A line's first key says what it is, and the others what it came from.
const keysOf = (line) => line.dataset.keys.split(" ");
const isBlock = (key) => key.startsWith("b");

function reveal(view) {
  const first = view.querySelector(".related");
  if (!first) return;
  view.scrollTop += first.getBoundingClientRect().top - view.getBoundingClientRect().top - view.clientHeight / 3;
}

function choose(chosen) {
  const [own, ...origins] = keysOf(chosen);
  const sources = new Set(origins.filter((key) => !isBlock(key)));
  for (const line of document.querySelectorAll("[data-keys]")) {
    const keys = keysOf(line);
    const isSource = sources.has(keys[0]);
    line.classList.toggle("related", keys.includes(own) || isSource);
  }
  for (const view of document.querySelectorAll(".view")) {
    if (!view.contains(chosen)) reveal(view);
  }
}

for (const section of document.querySelectorAll("section")) {
  section.querySelector("button").addEventListener("click", () => section.classList.toggle("folded"));
  section.addEventListener("click", (event) => {
    const line = event.target.closest("[data-keys]");
    if (line) choose(line);
  });

  const menu = section.querySelector("select");
  if (!menu) continue;
  const views = section.querySelectorAll(".view");
  const showStage = () => {
    views.forEach((view, index) => (view.hidden = index !== menu.selectedIndex));
    reveal(views[menu.selectedIndex]);
  };
  menu.selectedIndex = views.length - 1;
  menu.addEventListener("change", showStage);
  showStage();
}

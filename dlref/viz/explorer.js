// Brings the tables of explorer.py to life. It is inlined with its lines joined, so every
// statement ends in a semicolon and every comment has a line of its own.
function (root, data) {
  if (!root || root.dlrefReady) return;
  root.dlrefReady = true;
  const all = (node, selector) => [...node.querySelectorAll(selector)];
  const add = (parent, tag, text, css) => {
    const node = parent.appendChild(document.createElement(tag));
    node.textContent = text;
    node.style.cssText = css || "";
    return node;
  };
  const bar = add(root, "div", "", "margin:0 0 8px;display:flex;flex-wrap:wrap;gap:4px");
  root.prepend(bar);
  const button = (text, label, action) => {
    const node = add(bar, "button", text, "font:inherit;color:#1c2430;background:#fff;" +
      "border:1px solid #9aa3ae;border-radius:5px;padding:2px 10px;cursor:pointer");
    node.type = "button";
    node.setAttribute("aria-label", label);
    node.onclick = action;
    return node;
  };
  const views = all(root, ".dlref-view").map((node, i) =>
    ({...data[i], node, cells: all(node, "td"), box: node.querySelector(".dlref-lines")}));
  const hint = root.querySelector(".dlref-hint") || document.createElement("div");
  let view = views[0], pinned = null, timer = null;

  const paint = (lit, near, outlined) => view.cells.forEach((cell, i) => {
    const key = view.keys[i], shades = view.shades[view.tones[i]], on = lit.includes(key);
    cell.style.background = shades[on ? 2 : near.includes(key) ? 1 : 0];
    cell.style.color = on ? shades[3] : "";
    cell.style.fontWeight = on ? "700" : "";
    cell.style.outline = outlined.includes(key) ? "2px solid #1c2430" : "none";
  });
  const write = lines => {
    view.box.textContent = "";
    for (const line of lines) {
      const row = add(view.box, "div", "");
      for (const span of line) {
        if (typeof span === "string") row.append(span);
        else add(row, "span", span[0], "padding:0 2px;background:" + view.shades[span[1]][1]);
      }
    }
  };
  const select = number => {
    const [key, reads, context, marks, lines] = view.steps[view.selected = number];
    paint([key, ...reads], view.contexts[context], [key, ...marks]);
    write(lines);
    view.cells.forEach((cell, i) => { cell.tabIndex = view.keys[i] === key ? 0 : -1; });
  };
  // An output lights what it reads. Any other cell lights the outputs that read it.
  const show = i => {
    const key = view.keys[i], number = view.steps.findIndex(step => step[0] === key);
    if (number >= 0) return select(number);
    const users = view.steps.filter(step => step[1].includes(key)).map(step => step[0]);
    paint([key, ...users], [], [key]);
    const count = users.length === 1 ? "1 output" : users.length + " outputs";
    write([[view.cells[i].title + ", read by " + count]]);
  };
  const pin = key => {
    pinned = key;
    hint.textContent = key === null
      ? "Point at any cell. Click to pin it. The arrow keys step through the outputs."
      : "Pinned. Click the cell again, or press Escape, to let go.";
  };
  const move = by => {
    const count = view.steps.length;
    if (!count) return;
    select(view.selected === null ? 0 : (view.selected + by + count) % count);
    if (pinned !== null) pin(view.steps[view.selected][0]);
  };
  const stop = () => {
    timer = clearInterval(timer);
    if (play) play.textContent = "Play";
  };

  const tabs = all(root, "details").map((details, i) => {
    const label = details.firstChild.textContent;
    details.replaceWith(views[i].node);
    return button(label, label, () => open(i));
  });
  const open = number => {
    const before = view.steps[view.selected], old = view;
    const name = (v, key) => v.cells[v.keys.indexOf(key)]?.title.split(" = ")[0];
    view = views[number];
    views.forEach((each, i) => {
      each.node.style.display = i === number ? "" : "none";
      if (!tabs[i]) return;
      tabs[i].setAttribute("aria-pressed", i === number);
      tabs[i].style.background = i === number ? "#1c2430" : "#fff";
      tabs[i].style.color = i === number ? "#fff" : "#1c2430";
    });
    // Stay on the same output where the new variant has it, so that the two can be compared.
    const wanted = before && name(old, before[0]);
    const same = wanted ? view.steps.findIndex(step => name(view, step[0]) === wanted) : -1;
    if (view.steps.length) select(same >= 0 ? same : view.selected || 0);
    pin(null);
  };
  let play = null;
  if (views.some(each => each.steps.length)) {
    button("‹", "Previous output", () => { stop(); move(-1); }).style.marginLeft =
      tabs.length ? "12px" : "0";
    play = button("Play", "Play or pause", () => {
      if (timer) return stop();
      play.textContent = "Pause";
      move(1);
      timer = setInterval(() => root.isConnected ? move(1) : stop(), 700);
    });
    button("›", "Next output", () => { stop(); move(1); });
  }

  for (const each of views.filter(each => each.steps.length)) {
    each.box.setAttribute("aria-live", "polite");
    each.cells.forEach((cell, i) => {
      cell.style.cursor = "pointer";
      cell.onmouseenter = cell.onfocus = () => { if (pinned === null && !timer) show(i); };
      cell.onclick = () => {
        stop();
        pin(pinned === each.keys[i] ? null : each.keys[i]);
        show(i);
        cell.focus();
      };
    });
  }
  // Without this attribute, JupyterLab takes the arrow keys to move between notebook cells.
  root.setAttribute("data-lm-suppress-shortcuts", "true");
  root.addEventListener("keydown", event => {
    const by = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1}[event.key];
    if (event.key === "Escape") pin(null);
    if (!by || !view.steps.length) return;
    event.preventDefault();
    event.stopPropagation();
    stop();
    move(by);
    view.cells.find(cell => cell.tabIndex === 0)?.focus();
  });
  open(0);
}

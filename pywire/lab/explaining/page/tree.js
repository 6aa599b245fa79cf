// The pane of fields.

class TreePane {
  constructor(page) {
    this.page = page;
    this.box = byId("tree");
    /** The rows that are not folded away, in order. */
    this.rows = [];
    this.list = new LongList(
      this.box,
      (index) => this.makeLine(index),
      (line) => this.markLine(line),
    );
    this.box.addEventListener("click", (event) => this.onClick(event));
    this.box.addEventListener("mousemove", (event) => {
      const row = event.target.closest(".line")?.row ?? null;
      if (page.pointAt(row) && row) page.bytes.reveal(row.record, row.start);
    });
    this.box.addEventListener("mouseleave", () => page.pointAt(null));
    this.box.addEventListener("keydown", (event) => this.onKey(event));
    byId("fold").addEventListener("click", () => this.foldAll(true));
    byId("unfold").addEventListener("click", () => this.foldAll(false));
  }

  /** Unfold whole levels from the top, as long as the tree stays short. */
  unfoldTop() {
    const mostLines = 300;
    let level = this.page.root.children;
    let lines = level.length;
    while (level.length) {
      const next = level.flatMap((row) => (row.hasFields ? row.children : []));
      lines += next.length;
      if (lines > mostLines && level.length > 3) break;
      for (const row of level) row.isFolded = false;
      level = next;
    }
  }

  redraw() {
    this.rows = [];
    this.page.root.walk((row) => {
      row.line = this.rows.length;
      this.rows.push(row);
      return !row.isFolded;
    });
    this.list.reset(this.rows.length);
  }

  makeLine(index) {
    const row = this.rows[index];
    const level = row.depth + (this.page.isStream ? 1 : 0);
    let twisty = "";
    if (row.hasFields) twisty = row.isFolded ? "▸" : "▾";
    const line = element("div", "", span("twisty", twisty));
    for (const word of wordsOf(row)) line.append(word, " ");
    line.row = row;
    line.id = `line-${index}`;
    line.style.paddingLeft = `min(${4 + 16 * level}px, 60%)`;
    line.setAttribute("role", "treeitem");
    line.setAttribute("aria-level", level + 1);
    line.firstChild.setAttribute("aria-hidden", true);
    if (row.hasFields) line.setAttribute("aria-expanded", !row.isFolded);
    return line;
  }

  markLine(line) {
    const { chosen, pointed, search } = this.page;
    line.classList.toggle("chosen", line.row === chosen);
    line.classList.toggle("pointed", line.row === this.nearestShown(pointed));
    line.classList.toggle("match", search.isMatch(line.row));
    line.setAttribute("aria-selected", line.row === chosen);
    if (line.row === chosen) this.box.setAttribute("aria-activedescendant", line.id);
  }

  /** The row itself if it is visible, or else its nearest visible ancestor. */
  nearestShown(row) {
    while (row && this.rows[row.line] !== row) row = row.parent;
    return row;
  }

  /** Unfold the rows around a row, and scroll to it. */
  reveal(row) {
    if (this.nearestShown(row) !== row) {
      for (let outer = row.parent; outer; outer = outer.parent) outer.isFolded = false;
      this.redraw();
    }
    this.list.reveal(row.line);
  }

  fold(row, isFolded) {
    row.isFolded = isFolded;
    this.redraw();
    this.page.choose(row);
  }

  foldAll(isFolded) {
    this.page.root.walk((row) => {
      row.isFolded = isFolded;
    });
    this.redraw();
    this.page.choose(this.nearestShown(this.page.chosen));
    this.box.focus();
  }

  onClick(event) {
    const row = event.target.closest(".line")?.row;
    if (!row) return;
    const isDoubleClick = event.detail === 2;
    if (isDoubleClick || event.target.matches(".twisty")) this.fold(row, !row.isFolded);
    else this.page.choose(row);
  }

  onKey(event) {
    const row = this.page.chosen;
    if (!row) return;
    const goTo = (line) => {
      this.page.choose(this.rows[Math.max(0, Math.min(this.rows.length - 1, line))]);
    };
    const isUnfolded = row.hasFields && !row.isFolded;
    const actions = {
      ArrowUp: () => goTo(row.line - 1),
      ArrowDown: () => goTo(row.line + 1),
      PageUp: () => goTo(row.line - this.list.linesInView),
      PageDown: () => goTo(row.line + this.list.linesInView),
      Home: () => goTo(0),
      End: () => goTo(Infinity),
      ArrowLeft: () => (isUnfolded ? this.fold(row, true) : this.goToParent(row)),
      ArrowRight: () => (isUnfolded ? goTo(row.line + 1) : this.fold(row, false)),
      Enter: () => this.fold(row, isUnfolded),
      " ": () => this.fold(row, isUnfolded),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }

  goToParent(row) {
    if (row.parent !== this.page.root) this.page.choose(row.parent);
  }
}

/** The pieces of a row's line: its name, its value, and any note or fault. */
function wordsOf(row) {
  const words = [];
  if (row instanceof FieldRow && row.name !== String(row.number) && row.wireType !== null) {
    words.push(span("number", String(row.number)));
  }
  words.push(span("name", row.isMessage === false ? `${row.step}:` : row.step));
  if (row.fault) words.push(span("fault", `⚠ ${row.fault}`));
  const firstValue = row.hasFields && row.isFolded ? firstValueIn(row) : "";
  const more = row.children.length > 1 ? ", …" : "";
  if (firstValue) words.push(span("value", `{ ${firstValue}${more} }`));
  const value = span(row.isMessage === false ? "value" : "faint", row.value.slice(0, 200));
  value.classList.toggle("overwritten", row.isOverwritten ?? false);
  words.push(value);
  const isGuess = row.readings?.length > 1 && !row.isMessage && row.type !== "bytes";
  if (isGuess) words.push(span("faint", `as ${row.type}`));
  if (row.note) words.push(span("note", row.note));
  return words;
}

/** The first value inside a message, which is often its name. A folded message shows this. */
function firstValueIn(row) {
  if (row.type === "map entry") return "";
  while (row.hasFields) row = row.children[0];
  if (row.isMessage) return "";
  // Long names such as "model/layer_3/kernel" differ at their ends.
  return row.value.length > 42 ? `${row.value[0]}…${row.value.slice(-40)}` : row.value;
}

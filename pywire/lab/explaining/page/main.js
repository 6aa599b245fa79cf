// `Page` tracks the chosen field and the field under the mouse, and updates every pane to match.

class Page {
  chosen = null;
  pointed = null;
  /** The offset of the chosen byte, in the record of the chosen field. */
  cursor = 0;

  constructor(json) {
    this.isStream = json.isStream;
    this.root = readRoot(json);
    this.records = this.root instanceof RecordRow ? [this.root] : this.root.children;
    this.size = this.records.reduce((size, record) => size + record.stop, 0);
    this.findFaults();

    this.search = new Search(this);
    this.bytes = new BytesPane(this);
    this.tree = new TreePane(this);
    this.details = new DetailsPane(this);
    this.sizes = new SizesPane(this);
    this.showSummary(json);
    this.showNotices(json);
    this.sizes.redraw();
    this.bytes.layOut();
    this.tree.unfoldTop();
    this.tree.redraw();
    this.choose(this.faults[0] ?? this.root.children[0]);
    addEventListener("keydown", (event) => this.onKey(event));
    // A page in a notebook must not take the keyboard away from the notebook.
    if (window.parent === window) this.tree.box.focus({ preventScroll: true });
  }

  findFaults() {
    this.faults = [];
    this.faultyBytes = new Map();
    this.fieldCount = 0;
    this.root.walk((row) => {
      if (row instanceof FieldRow) this.fieldCount += 1;
      if (!row.fault) return;
      this.faults.push(row);
      if (!this.faultyBytes.has(row.record)) this.faultyBytes.set(row.record, new Set());
      this.faultyBytes.get(row.record).add(row.faultyByte);
    });
  }

  showSummary(json) {
    const facts = [
      json.type || "no schema",
      json.isStream && counted(this.records.length, "record"),
      counted(this.size, "byte"),
      counted(this.fieldCount, "field"),
      json.path && `only ${json.path}`,
      json.depth && `only ${counted(json.depth, "level")}`,
    ];
    byId("summary").textContent = facts.filter(Boolean).join(" · ");
  }

  showNotices(json) {
    const [first] = this.faults;
    if (first) {
      const offset = first instanceof FieldRow ? `offset ${first.faultOffset}, in ` : "";
      const others = this.faults.length > 1 ? ` ${this.faults.length} places are marked.` : "";
      const next = () => {
        this.choose(this.faults[(this.faults.indexOf(this.chosen) + 1) % this.faults.length]);
      };
      const text = `Damaged at ${offset}${first.path}: ${first.fault}.${others} `;
      const show = button(others ? "Show the next" : "Show", next);
      byId("notices").append(element("p", "notice damage", text, show));
    }
    if (json.leftOut) byId("notices").append(element("p", "notice", json.leftOut));
  }

  /** Choose a row, and show it in every pane. `cursor` is the chosen byte in it. */
  choose(row, cursor = row?.faultyByte ?? row?.start) {
    if (!row) return;
    this.chosen = row;
    this.cursor = cursor;
    this.tree.reveal(row);
    if (cursor === row.start) {
      // Bring as much of the row into view as fits below its first byte.
      const fitting = (this.bytes.list.linesInView - 2) * this.bytes.columns;
      this.bytes.reveal(row.record, Math.min(row.stop - 1, cursor + fitting));
    }
    this.bytes.reveal(row.record, cursor);
    this.details.show(row);
    this.mark();
  }

  chooseByte(record, offset) {
    this.choose(record.fieldAt(offset), offset);
  }

  /**
   * Highlight `row` as being under the mouse, or no row if null. Returns whether anything changed.
   */
  pointAt(row) {
    if (row === this.pointed) return false;
    this.pointed = row;
    byId("pointed").textContent = row ? `${row.path}  ${row.value.slice(0, 200)}` : "";
    this.mark();
    return true;
  }

  pointAtByte(record, offset) {
    if (this.pointAt(record.fieldAt(offset))) {
      this.tree.list.reveal(this.tree.nearestShown(this.pointed).line);
    }
  }

  mark() {
    this.tree.list.mark();
    this.bytes.list.mark();
    this.sizes.mark();
  }

  /** The rows, in every record and list element, that show the same field as the row `field`. */
  fieldsLike(field) {
    const { numberPath } = field;
    const found = [];
    this.root.walk((row) => {
      if (row.depth === field.depth && row.numberPath === numberPath) found.push(row);
      return row.depth < field.depth;
    });
    return found;
  }

  /** Switch fields to the reading with this type. A field that has no such reading stays as is. */
  readAs(fields, type) {
    for (const field of fields) {
      const index = field.readings.findIndex(([each]) => each === type);
      if (index >= 0) field.readingIndex = index;
    }
    this.chosen.isFolded = false;
    this.tree.redraw();
    this.bytes.redraw();
    this.sizes.redraw();
    this.choose(this.chosen, this.cursor);
  }

  onKey(event) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isShortcut || event.target === this.search.input) return;
    const field = this.chosen;
    if (event.key === "/") {
      event.preventDefault();
      this.search.input.select();
      this.search.input.focus();
    } else if (event.key === "r" && field?.readings?.length > 1) {
      const [nextType] = field.readings[(field.readingIndex + 1) % field.readings.length];
      this.readAs([field], nextType);
    }
  }
}

new Page(JSON.parse(byId("data").textContent));

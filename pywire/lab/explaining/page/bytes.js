// The pane of bytes.

class BytesPane {
  constructor(page) {
    this.page = page;
    this.box = byId("bytes");
    this.list = new LongList(
      this.box,
      (index) => this.makeLine(index),
      (line) => this.markLine(line),
    );
    const largest = page.records.reduce((size, record) => Math.max(size, record.stop), 0);
    this.box.style.setProperty("--digits", Math.max(3, String(largest).length));
    this.box.addEventListener("click", (event) => this.onByte(event, page.chooseByte));
    this.box.addEventListener("mousemove", (event) => this.onByte(event, page.pointAtByte));
    this.box.addEventListener("mouseleave", () => page.pointAt(null));
    this.box.addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("resize", () => this.layOut());
  }

  /**
   * Divide the pane into blocks: headings, ranges of bytes, and notes that say bytes are left out.
   */
  layOut() {
    const columns = Number(getComputedStyle(this.box).getPropertyValue("--columns"));
    if (columns === this.columns) return;
    this.columns = columns;
    this.blocks = [];
    let lines = 0;
    const add = (block, height) => {
      block.firstLine = lines;
      this.blocks.push(block);
      lines += height;
    };
    const addGap = (size) => {
      if (size > 0) add({ className: "gap", text: `… ${counted(size, "byte")} left out` }, 1);
    };
    for (const record of this.page.records) {
      record.firstLine = lines;
      if (this.page.isStream) add({ className: "heading", text: record.step }, 1);
      let position = 0;
      for (const range of record.ranges) {
        addGap(range.start - position);
        position = range.start + range.bytes.length;
        range.record = record;
        add(range, Math.ceil(position / columns) - Math.floor(range.start / columns));
      }
      addGap(record.stop - position);
    }
    this.list.reset(lines);
  }

  redraw() {
    this.list.reset(this.list.length);
  }

  makeLine(index) {
    const block = lastUpTo(this.blocks, index, (each) => each.firstLine);
    if (!block.bytes) return element("div", block.className, block.text);
    const first = (Math.floor(block.start / this.columns) + index - block.firstLine) * this.columns;
    const line = element("div", "", span("offset", String(first)));
    let letters = "";
    for (let offset = first; offset < first + this.columns; offset++) {
      const byte = block.bytes.codePointAt(offset - block.start);
      line.append(byte === undefined ? span("byte") : this.makeByte(block.record, offset, byte));
      if (byte === undefined) letters += " ";
      else letters += byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·";
    }
    line.append(span("letters", letters));
    return line;
  }

  makeByte(record, offset, byte) {
    const field = record.fieldAt(offset);
    const cell = span("byte", span(field.roleOf?.(offset) ?? "payload", hex(byte)));
    cell.record = record;
    cell.dataset.offset = offset;
    cell.classList.toggle("faulty", this.page.faultyBytes.get(record)?.has(offset) ?? false);
    return cell;
  }

  markLine(line) {
    const { chosen, pointed, cursor } = this.page;
    for (const cell of line.children) {
      if (!cell.record) continue;
      const offset = Number(cell.dataset.offset);
      const isIn = (row) => row?.record === cell.record && row.start <= offset && offset < row.stop;
      cell.classList.toggle("chosen", isIn(chosen));
      cell.classList.toggle("pointed", isIn(pointed));
      cell.classList.toggle("cursor", chosen?.record === cell.record && offset === cursor);
    }
  }

  reveal(record, offset) {
    const range = lastUpTo(record.ranges, offset, (each) => each.start);
    if (!range) {
      this.list.reveal(record.firstLine);
      return;
    }
    const shown = Math.min(offset, range.start + range.bytes.length - 1);
    const linesDown = Math.floor(shown / this.columns) - Math.floor(range.start / this.columns);
    this.list.reveal(range.firstLine + linesDown);
  }

  onByte(event, action) {
    const cell = event.target.closest(".byte");
    if (cell?.record) action.call(this.page, cell.record, Number(cell.dataset.offset));
  }

  /** The arrow keys move among the bytes of the chosen record, and pass over those left out. */
  onKey(event) {
    const { columns } = this;
    const page = columns * this.list.linesInView;
    const record = this.page.chosen?.record;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    const jumps = { PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const step = steps[event.key] ?? jumps[event.key];
    if (step === undefined || !record?.ranges.length) return;
    event.preventDefault();
    let offset = this.page.cursor + step;
    if (record.byteAt(offset) === undefined) {
      const before = lastUpTo(record.ranges, offset, (each) => each.start);
      const after = record.ranges.find((each) => each.start > offset);
      const takesNextRange = after && (step > 0 || !before);
      offset = takesNextRange ? after.start : before.start + before.bytes.length - 1;
    }
    this.page.chooseByte(record, offset);
  }
}

function hex(byte) {
  return byte.toString(16).padStart(2, "0");
}

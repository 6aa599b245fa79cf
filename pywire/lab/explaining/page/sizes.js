// The chart of field sizes. Each field has a bar, below the bar of the field that contains it.

const BAR_HEIGHT = 22;
const SMALLEST_SHARE = 0.004;

/** The total size of all the fields at one path, whatever their index or key. */
class FieldTotal {
  size = 0;
  count = 0;
  largest = null;
  inner = new Map();

  constructor(name, path) {
    this.name = name;
    this.path = path;
  }

  /** Count the fields below a row. A record, and the value of a map entry, get no bar. */
  addFieldsOf(row) {
    for (const child of row.hasFields ? row.children : []) {
      if (child instanceof RecordRow) this.addFieldsOf(child);
      else if (child.isInEntry && child.isMessage) this.addFieldsOf(child);
      else if (child.isInEntry) this.totalFor(`(${child.name}s)`).add(child);
      else if (child.wireType !== EGROUP) this.totalFor(child.name).add(child);
    }
  }

  add(field) {
    const size = field.stop - field.start;
    this.size += size;
    this.count += 1;
    if (!this.largest || size > this.largest.stop - this.largest.start) this.largest = field;
    field.total = this;
    this.addFieldsOf(field);
  }

  totalFor(name) {
    if (!this.inner.has(name)) {
      this.inner.set(name, new FieldTotal(name, this.path ? `${this.path}.${name}` : name));
    }
    return this.inner.get(name);
  }
}

class SizesPane {
  constructor(page) {
    this.page = page;
    this.box = byId("bars");
    if (innerHeight < 700 || innerWidth <= 700) byId("sizes").open = false;
  }

  redraw() {
    const whole = new FieldTotal("", "");
    whole.addFieldsOf(this.page.root);
    this.box.replaceChildren();
    this.box.style.height = `${this.addBars(whole, 0, 0) * BAR_HEIGHT}px`;
  }

  /**
   * Add a bar for each field inside `outer`, largest first, and for the fields inside those.
   * Returns the number of rows of bars that the chart needs to hold them.
   */
  addBars(outer, level, left) {
    let levels = level;
    for (const total of [...outer.inner.values()].sort((a, b) => b.size - a.size)) {
      const share = total.size / this.page.size;
      if (!(share >= SMALLEST_SHARE)) break;
      this.addBar(total, level, left, share);
      levels = Math.max(levels, this.addBars(total, level + 1, left));
      left += share;
    }
    return levels;
  }

  addBar(total, level, left, share) {
    const percent = `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
    const name = /^\d/.test(total.name) ? `field ${total.name}` : total.name;
    const bar = button(`${name} · ${percent}`, () => this.page.choose(total.largest));
    bar.total = total;
    bar.title = `${total.path}: ${counted(total.size, "byte")} in ${counted(total.count, "field")}`;
    bar.style.top = `${level * BAR_HEIGHT}px`;
    bar.style.left = `${100 * left}%`;
    bar.style.width = `${100 * share}%`;
    bar.style.setProperty("--hue", 210 + 47 * this.box.children.length);
    this.box.append(bar);
  }

  mark() {
    for (const bar of this.box.children) {
      bar.classList.toggle("chosen", bar.total === this.page.chosen?.total);
    }
  }
}

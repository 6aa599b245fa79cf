// Making elements, and a list that can have a million lines.

const LINE_HEIGHT = 22;

/** A new element. A child that is a string becomes text, so input is never read as HTML. */
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function span(className, ...children) {
  return element("span", className, ...children);
}

function button(label, onClick) {
  const made = element("button", "", label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

function byId(id) {
  return document.getElementById(id);
}

/** A number with its noun: "1 byte", "2,048 bytes". */
function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The last of some sorted items whose key is at most `limit`, or undefined if there is none. */
function lastUpTo(items, limit, keyOf) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

/**
 * A scrolling list in which only the lines in view exist as elements.
 * `makeLine(index)` makes a line, and `markLine(line)` marks what is chosen or pointed at in it.
 */
class LongList {
  constructor(box, makeLine, markLine) {
    this.box = box;
    this.makeLine = makeLine;
    this.markLine = markLine;
    this.length = 0;
    this.lines = new Map();
    this.content = element("div");
    this.content.setAttribute("role", "presentation");
    box.append(this.content);
    box.addEventListener("scroll", () => this.fill(), { passive: true });
    new ResizeObserver(() => this.fill()).observe(box);
  }

  get linesInView() {
    return Math.max(1, Math.floor(this.box.clientHeight / LINE_HEIGHT));
  }

  /** Start again with this many lines. */
  reset(length) {
    this.length = length;
    this.lines.clear();
    this.content.replaceChildren();
    this.content.style.height = `${length * LINE_HEIGHT}px`;
    this.fill();
  }

  /** Make the lines that have come into view, and drop those that have left it. */
  fill() {
    const spare = 10;
    const top = Math.floor(this.box.scrollTop / LINE_HEIGHT);
    const first = Math.max(0, top - spare);
    const stop = Math.min(this.length, top + this.linesInView + spare);
    for (const [index, line] of this.lines) {
      if (index < first || index >= stop) {
        line.remove();
        this.lines.delete(index);
      }
    }
    for (let index = stop - 1; index >= first; index--) {
      if (this.lines.has(index)) continue;
      const line = this.makeLine(index);
      line.classList.add("line");
      line.style.top = `${index * LINE_HEIGHT}px`;
      this.markLine(line);
      // The elements stay in order, for screen readers and for selecting text.
      this.content.insertBefore(line, this.lines.get(index + 1) ?? null);
      this.lines.set(index, line);
    }
  }

  mark() {
    this.lines.forEach((line) => this.markLine(line));
  }

  /** Scroll to a line, unless it is in view. A line that is far away goes near the top. */
  reveal(index) {
    const { scrollTop, clientHeight } = this.box;
    const top = index * LINE_HEIGHT;
    const above = scrollTop - top;
    const below = top + LINE_HEIGHT - scrollTop - clientHeight;
    if (Math.max(above, below) > 2 * LINE_HEIGHT) this.box.scrollTop = top - clientHeight / 3;
    else if (above > 0) this.box.scrollTop -= above;
    else if (below > 0) this.box.scrollTop += below;
    this.fill();
  }
}

// Finding fields by name, value or path.

class Search {
  constructor(page) {
    this.page = page;
    this.input = byId("query");
    this.matches = [];
    this.matchSet = new Set();
    this.input.addEventListener("input", () => this.find());
    this.input.addEventListener("keydown", (event) => this.onKey(event));
  }

  isMatch(row) {
    return this.matchSet.has(row);
  }

  find() {
    const query = this.input.value.trim();
    const lowered = query.toLowerCase();
    const has = (text) => text.toLowerCase().includes(lowered);
    this.matches = [];
    if (query) {
      this.page.root.walk((row) => {
        const isPath =
          row.total?.path === query || (query.endsWith(row.step) && row.path === query);
        if (isPath || has(row.step) || has(row.value)) this.matches.push(row);
      });
    }
    this.matchSet = new Set(this.matches);
    this.page.tree.list.mark();
    this.show(0);
  }

  show(index) {
    const { length } = this.matches;
    if (!length) {
      byId("matches").value = this.input.value.trim() ? "no match" : "";
      return;
    }
    this.index = (index + length) % length;
    byId("matches").value = `${this.index + 1} of ${length.toLocaleString("en")}`;
    this.page.choose(this.matches[this.index]);
  }

  onKey(event) {
    if (event.key === "Enter") this.show(this.index + (event.shiftKey ? -1 : 1));
    else if (event.key === "Escape") this.page.tree.box.focus();
    else return;
    event.preventDefault();
  }
}

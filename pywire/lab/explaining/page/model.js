// The records and their fields, built from the JSON that content.py writes.

const WIRE_TYPES = ["VARINT", "I64", "LEN", "SGROUP", "EGROUP", "I32"];
const [VARINT, I64, LEN, SGROUP, EGROUP, I32] = WIRE_TYPES.keys();

const NO_CHILDREN = Object.freeze([]);
const NO_READING = ["", "", false];

/** A line of the tree: a record or a field. */
class Row {
  constructor(parent) {
    this.parent = parent;
    this.children = NO_CHILDREN;
    this.isFolded = true;
    /**
     * The row's line number in the tree. It is out of date while a folded ancestor hides the row.
     */
    this.line = 0;
    if (parent?.children === NO_CHILDREN) parent.children = [this];
    else parent?.children.push(this);
  }

  /** Whether the row has children to show. A payload that is read as a string, say, shows none. */
  get hasFields() {
    return this.children.length > 0;
  }

  /** Call `visit` on all rows below this one, in order. If it returns false, skip that subtree. */
  walk(visit) {
    if (!this.hasFields) return;
    for (const child of this.children) {
      if (visit(child) !== false) child.walk(visit);
    }
  }
}

/** One message of a stream, or the only message. A record with a damaged frame has no bytes. */
class RecordRow extends Row {
  constructor(json, factsAt, isStream) {
    super(null);
    this.record = this;
    this.depth = -1;
    this.start = 0;
    this.stop = json.size ?? 0;
    this.offsetInFile = json.offset;
    this.fault = json.damage ?? "";
    this.step = json.number === null ? "record" : `record[${json.number}]`;
    this.path = isStream ? this.step : "";
    this.value = this.fault ? "" : `${counted(this.stop, "byte")} at offset ${json.offset}`;
    /** The ranges of bytes that the page has. The middle of a long payload is left out. */
    this.ranges = (json.ranges ?? []).map(([start, base64]) => ({ start, bytes: atob(base64) }));

    const latestAtDepth = [this];
    json.starts?.forEach((start, index) => {
      const facts = factsAt(json.facts[index]);
      const field = new FieldRow(this, latestAtDepth[facts.depth], start, facts);
      latestAtDepth[facts.depth + 1] = field;
    });
  }

  /** The byte at an offset, or undefined if the page leaves it out. */
  byteAt(offset) {
    const range = lastUpTo(this.ranges, offset, (each) => each.start);
    return range?.bytes.codePointAt(offset - range.start);
  }

  /** The bytes from `start` to `stop`, up to the first that the page leaves out. */
  slice(start, stop) {
    const bytes = [];
    for (let offset = start; offset < stop && this.byteAt(offset) !== undefined; offset++) {
      bytes.push(this.byteAt(offset));
    }
    return bytes;
  }

  /** The innermost field that has the byte at an offset. */
  fieldAt(offset) {
    let row = this;
    while (row.hasFields) {
      const child = lastUpTo(row.children, offset, (each) => each.start);
      if (!child || offset >= child.stop) break;
      row = child;
    }
    return row;
  }
}

/**
 * Turn the array from `_facts` in content.py into an object with named properties. Fields with
 * identical facts share one such object.
 */
function readFacts(values, shared) {
  const [depth, tagSize, lengthSize, payloadSize, field, step, readings, fault, faultOffset] =
    values;
  const [number, wireType, name, isInEntry, effect, note, isOverwritten] = shared[field];
  return {
    depth, tagSize, lengthSize, payloadSize, step, readings, fault, faultOffset,
    number, wireType, name, isInEntry, effect, note, isOverwritten,
  };
}

/** A tag and its value. */
class FieldRow extends Row {
  constructor(record, parent, start, facts) {
    super(parent);
    this.record = record;
    this.start = start;
    this.stop = start + facts.tagSize + facts.lengthSize + facts.payloadSize;
    this.facts = facts;
    this.readingIndex = 0;
    /** The `FieldTotal` that counts this field in the chart of sizes. */
    this.total = null;
  }

  get afterTag() { return this.start + this.facts.tagSize; }
  /** The offset after the tag and any length. */
  get payloadStart() { return this.stop - this.facts.payloadSize; }
  get depth() { return this.facts.depth; }
  get number() { return this.facts.number; }
  get wireType() { return this.facts.wireType; }
  get name() { return this.facts.name; }
  get step() { return this.facts.step; }
  get isInEntry() { return this.facts.isInEntry; }
  get effect() { return this.facts.effect; }
  get note() { return this.facts.note; }
  get isOverwritten() { return this.facts.isOverwritten; }
  get fault() { return this.facts.fault; }
  get faultOffset() { return this.facts.faultOffset; }
  /** The ways to read the value, each as [type, value, whether it is a message]. */
  get readings() { return this.facts.readings; }

  get reading() { return this.readings[this.readingIndex] ?? NO_READING; }
  get type() { return this.reading[0]; }
  get value() { return this.reading[1]; }
  get isMessage() { return this.reading[2]; }

  get hasFields() {
    return this.children.length > 0 && this.isMessage;
  }

  /**
   * The field's path, as `--path` takes it. The key and the value of a map entry have the same path
   * as the entry.
   */
  get path() {
    const outer = this.parent.path;
    if (this.isInEntry) return outer;
    return outer ? `${outer}.${this.step}` : this.step;
  }

  /** The field numbers that lead here, such as "/1/3". Rows that share them show the same field. */
  get numberPath() {
    return `${this.parent.numberPath ?? ""}/${this.number}`;
  }

  /** The offset of the byte to mark as faulty. If bytes are missing, the last byte is marked. */
  get faultyByte() {
    return this.fault ? Math.min(this.faultOffset, this.stop - 1) : undefined;
  }

  roleOf(offset) {
    if (offset < this.afterTag || this.wireType === EGROUP) return "tag";
    return offset < this.payloadStart ? "length" : "payload";
  }
}

/**
 * Build the tree and return its root, which has no line of its own. The root is the only message
 * or, for a stream, a row whose children are the records.
 */
function readRoot(json) {
  const known = new Array(json.shared.length);
  const factsAt = (index) => (known[index] ??= readFacts(json.shared[index], json.shared));
  const records = json.records.map((each) => new RecordRow(each, factsAt, json.isStream));
  if (!json.isStream && records.length === 1) return records[0];
  const root = new Row(null);
  root.children = records;
  for (const record of records) record.parent = root;
  return root;
}

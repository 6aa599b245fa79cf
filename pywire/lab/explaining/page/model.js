// The records and their fields, built from the JSON that content.py writes.

const WIRE_TYPES = ["VARINT", "I64", "LEN", "SGROUP", "EGROUP", "I32"];
const [VARINT, I64, LEN, SGROUP, EGROUP, I32] = WIRE_TYPES.keys();

const NO_READING = ["", "", false];

/** A line of the tree: a record or a field. */
class Row {
  parent = null;
  children = [];
  isFolded = true;
  fault = "";
  /** Its index among the lines of the tree, as long as it is in view. */
  line = 0;

  /** Whether its children count. They do not while a payload is read as a string, say. */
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
class MessageRecord extends Row {
  constructor(json, shared, isStream) {
    super();
    this.record = this;
    this.depth = -1;
    this.start = 0;
    this.stop = json.size ?? 0;
    this.offsetInFile = json.offset;
    this.fault = json.damage ?? "";
    this.step = json.number === null ? "record" : `record[${json.number}]`;
    this.path = isStream ? this.step : "";
    this.value = this.fault ? "" : `${counted(this.stop, "byte")} at offset ${json.offset}`;
    /** The stretches of bytes that the page has. The middle of a long payload is left out. */
    this.runs = (json.runs ?? []).map(([start, base64]) => ({ start, bytes: atob(base64) }));

    const latestAtDepth = [this];
    for (const values of json.rows ?? []) {
      const field = new Field(this, values, shared);
      field.parent = latestAtDepth[field.depth];
      field.parent.children.push(field);
      latestAtDepth[field.depth + 1] = field;
    }
  }

  /** The byte at an offset, or undefined if the page leaves it out. */
  byteAt(offset) {
    const run = lastUpTo(this.runs, offset, (each) => each.start);
    return run?.bytes.codePointAt(offset - run.start);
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

/** A tag and its value. The tag runs up to `afterTag`, and any length up to `payload`. */
class Field extends Row {
  constructor(record, values, shared) {
    super();
    const [depth, start, tagSize, lengthSize, payloadSize, description, step, readings] = values;
    this.record = record;
    this.depth = depth;
    this.start = start;
    this.afterTag = start + tagSize;
    this.payload = this.afterTag + lengthSize;
    this.stop = this.payload + payloadSize;
    [this.number, this.wireType, this.name, this.isInEntry, this.effect, this.note] =
      shared[description];
    this.step = shared[step];
    /** The ways to read it, each as [type, value, whether it is a message]. */
    this.readings = shared[readings];
    this.readingIndex = 0;
    this.fault = values[8] ?? "";
    this.faultOffset = values[9];
  }

  get reading() {
    return this.readings[this.readingIndex] ?? NO_READING;
  }

  get type() {
    return this.reading[0];
  }

  get value() {
    return this.reading[1];
  }

  get isMessage() {
    return this.reading[2];
  }

  get hasFields() {
    return this.isMessage && this.children.length > 0;
  }

  /** The path that pywire's commands take. The key and the value of an entry have the entry's. */
  get path() {
    const outer = this.parent.path;
    if (this.isInEntry) return outer;
    return outer ? `${outer}.${this.step}` : this.step;
  }

  /** The field numbers that lead to it. Fields with the same route are the same field. */
  get route() {
    return `${this.parent.route ?? ""}/${this.number}`;
  }

  /** The offset of the byte to mark as faulty. If bytes are missing, it is the last that is there. */
  get faultyByte() {
    return this.fault ? Math.min(this.faultOffset, this.stop - 1) : undefined;
  }

  roleOf(offset) {
    if (offset < this.afterTag || this.wireType === EGROUP) return "tag";
    return offset < this.payload ? "length" : "payload";
  }
}

/** The row above all the lines of the tree: a row that holds the records, or the only message. */
function readRoot(json) {
  const records = json.records.map((each) => new MessageRecord(each, json.shared, json.isStream));
  if (!json.isStream && records.length === 1) return records[0];
  const root = new Row();
  root.children = records;
  for (const record of records) record.parent = root;
  return root;
}

// How bytes become a number, step by step. Each function returns elements for the details pane.

/** The bytes of the varint at `start`, up to the first whose top bit is clear. */
function varintAt(record, start, stop) {
  const bytes = record.slice(start, Math.min(stop, start + 10));
  const last = bytes.findIndex((byte) => byte < 0x80);
  return last < 0 ? bytes : bytes.slice(0, last + 1);
}

/** A varint's value: seven bits from each byte, lowest first. Bits past the 64th are dropped. */
function varintValue(bytes) {
  let value = 0n;
  bytes.forEach((byte, index) => {
    value |= BigInt(byte & 0x7f) << BigInt(7 * index);
  });
  return BigInt.asUintN(64, value);
}

function binary(value, width) {
  return value.toString(2).padStart(width, "0");
}

/** A paragraph that shows one step of a calculation. */
function sum(text) {
  return element("p", "sum", text);
}

/** Some bits in boxes. Each group is [its bits, its caption]. */
function boxedBits(...groups) {
  const box = ([bits, caption]) =>
    span("", element("code", "", bits), element("small", "", caption));
  return element("div", "bits", ...groups.map(box));
}

/** A table with a line for each byte of a varint, and the total if there are several. */
function groupsOfSeven(bytes) {
  const line = (name, cells) => element("tr", "", ...cells.map((text) => element(name, "", text)));
  const lines = bytes.map((byte, index) => {
    const bits = byte & 0x7f;
    const worth = index ? `${bits} << ${7 * index}` : String(bits);
    return line("td", [hex(byte), byte < 0x80 ? "0 no" : "1 yes", binary(bits, 7), worth]);
  });
  if (bytes.length > 1) lines.push(line("td", ["", "", "in all", String(varintValue(bytes))]));
  return element("table", "", line("th", ["byte", "more?", "seven bits", "adds"]), ...lines);
}

function tagSteps(field) {
  const bytes = field.record.slice(field.start, field.afterTag);
  const { number, wireType } = field;
  const groups = [
    [binary(number, 4), `field ${number}`],
    [binary(wireType, 3), `wire type ${wireType}, ${WIRE_TYPES[wireType]}`],
  ];
  if (bytes.length === 1) groups.unshift(["0", "last byte"]);
  const split = boxedBits(...groups);
  const total = sum(`${varintValue(bytes)} = ${number} << 3 | ${wireType}`);
  return bytes.length === 1 ? [split, total] : [groupsOfSeven(bytes), split, total];
}

/** The steps from a varint to a value of a type such as "sint32". */
function varintSteps(bytes, type) {
  const steps = [groupsOfSeven(bytes)];
  const width = type.endsWith("32") || type === "enum" ? 32 : 64;
  const value = BigInt.asUintN(width, varintValue(bytes));
  if (bytes[9] > 1) steps.push(element("p", "", "Bits past the 64th are dropped."));
  if (value !== varintValue(bytes)) {
    steps.push(element("p", "", `The type keeps only the low 32 bits, which are ${value}.`));
  }
  if (type.startsWith("sint")) steps.push(...zigzagStep(value));
  else if (type.startsWith("int") || type === "enum") steps.push(...signStep(value, width));
  return steps;
}

function zigzagStep(value) {
  const isOdd = value % 2n === 1n;
  const rule = isOdd ? "an odd number is negative" : "an even number is not negative";
  const step = isOdd
    ? `-(${value} + 1) / 2 = ${-(value + 1n) / 2n}`
    : `${value} / 2 = ${value / 2n}`;
  return [element("p", "", `Zigzag: ${rule}.`), sum(step)];
}

function signStep(value, width) {
  const signed = BigInt.asIntN(width, value);
  if (signed >= 0n) return [];
  const rule = `The highest of the ${width} bits is set, so the number is negative.`;
  return [element("p", "", rule), sum(`${value} - 2^${width} = ${signed}`)];
}

/** The steps from 4 or 8 bytes to a value of a type such as "float". */
function fixedSteps(bytes, type) {
  const highestFirst = [...bytes].reverse();
  const digits = highestFirst.map(hex).join("");
  const order = element("p", "", "The lowest byte comes first, so reverse the bytes.");
  const steps = [order, sum(`${bytes.map(hex).join(" ")} → 0x${digits}`)];
  const value = BigInt(`0x${digits}`);
  const width = 8 * bytes.length;
  if (type === "float" || type === "double") return [...steps, ...floatParts(value, width)];
  return type.startsWith("sfixed") ? [...steps, ...signStep(value, width)] : steps;
}

/** The sign, the exponent and the fraction of an IEEE 754 number. */
function floatParts(value, width) {
  const exponentWidth = width === 32 ? 8 : 11;
  const bias = 2 ** (exponentWidth - 1) - 1;
  const bits = binary(value, width);
  const exponentBits = bits.slice(1, 1 + exponentWidth);
  const fractionBits = bits.slice(1 + exponentWidth);
  const exponent = parseInt(exponentBits, 2);
  const fraction = parseInt(fractionBits, 2) / 2 ** fractionBits.length;
  const sign = bits[0] === "1" ? "-" : "+";
  let meaning = `${sign}${1 + fraction} × 2^(${exponent} - ${bias})`;
  if (exponent === 0) meaning = `${sign}${fraction} × 2^${1 - bias}`;
  if (exponent === 2 * bias + 1) meaning = fraction ? "not a number" : `${sign}infinity`;
  const parts = [[bits[0], "sign"], [exponentBits, "exponent"], [fractionBits, "fraction"]];
  return [boxedBits(...parts), sum(meaning)];
}

// The pane that explains the tag, the length and the value of the chosen field.

const FIXED_WIDTHS = { float: 4, fixed32: 4, sfixed32: 4, double: 8, fixed64: 8, sfixed64: 8 };

class DetailsPane {
  constructor(page) {
    this.page = page;
    this.box = byId("details");
  }

  show(row) {
    const hadFocus = this.box.contains(document.activeElement);
    const sections = [this.overview(row)];
    if (row instanceof FieldRow && row.wireType !== null) {
      const hasChoices = row.readings.length > 1;
      if (hasChoices) sections.push(section("Read it as", ...this.readingChoices(row)));
      sections.push(section("Tag", ...tagSteps(row)));
      if (row.payloadStart > row.afterTag) sections.push(section("Length", ...lengthSteps(row)));
      sections.push(this.valueSection(row));
    }
    this.box.replaceChildren(element("div", "", ...sections.filter(Boolean)));
    if (hadFocus) (this.box.querySelector("input:checked") ?? this.box).focus();
  }

  overview(row) {
    const heading = /^\d+$/.test(row.path) ? `field ${row.path}` : row.path;
    const overview = element("section", "", element("h2", "", heading));
    const size = counted(row.stop - row.start, "byte");
    if (row instanceof FieldRow) {
      const role = row.isInEntry && `the ${row.name}`;
      const facts = [role, row.type, `offset ${row.start}`, `${size} with the tag`];
      overview.append(element("p", "faint", facts.filter(Boolean).join(" · ")));
    } else if (!row.fault) {
      const place = `${size}, from offset ${row.offsetInFile} of the stream.`;
      overview.append(element("p", "", `${place} The offsets of its fields count from there.`));
    }
    if (row.fault) overview.append(element("p", "fault", `⚠ ${row.fault}`));
    if (row.effect) overview.append(element("p", "", row.effect));
    return overview;
  }

  readingChoices(field) {
    const choices = field.readings.map(([type, value], index) => {
      const radio = element("input");
      radio.type = "radio";
      radio.name = "reading";
      radio.checked = index === field.readingIndex;
      radio.addEventListener("change", () => this.page.readAs([field], type));
      const preview = span("value", value.slice(0, 200));
      return element("label", "", radio, element("b", "", type), preview);
    });
    const readAll = () => this.page.readAs(this.page.fieldsLike(field), field.type);
    return [...choices, button("Use this reading for this field everywhere", readAll)];
  }

  valueSection(field) {
    if (field.isMessage || field.wireType === EGROUP || !field.type) return null;
    const value = element("p", "value", field.value);
    if (field.fault) return section("Value", value);
    if (field.type.startsWith("packed ")) {
      return section("Value", value, ...this.elementSteps(field));
    }
    if (field.wireType === LEN) return section("Value", value);
    return section("Value", ...numberSteps(field, field.payloadStart, field.type), value);
  }

  /**
   * Show how one element of a packed list is decoded: the element that contains the chosen byte, or
   * the first element if the chosen byte is in the tag or the length.
   */
  elementSteps(field) {
    const type = field.type.slice("packed ".length);
    const width = FIXED_WIDTHS[type];
    let start = Math.max(field.payloadStart, this.page.cursor);
    if (start >= field.stop) return [];
    if (width) start -= (start - field.payloadStart) % width;
    else while (start > field.payloadStart && field.record.byteAt(start - 1) >= 0x80) start--;
    const hint = `The element at offset ${start}. Choose a byte to see another.`;
    return [element("p", "faint", hint), ...numberSteps(field, start, type)];
  }
}

function section(title, ...content) {
  return element("section", "", element("h3", "", title), ...content);
}

function lengthSteps(field) {
  const bytes = field.record.slice(field.afterTag, field.payloadStart);
  const length = counted(Number(varintValue(bytes)), "byte");
  return [groupsOfSeven(bytes), element("p", "", `It announces a payload of ${length}.`)];
}

function numberSteps(field, start, type) {
  const width = FIXED_WIDTHS[type];
  if (!width) return varintSteps(varintAt(field.record, start, field.stop), type);
  const bytes = field.record.slice(start, start + width);
  return bytes.length === width ? fixedSteps(bytes, type) : [];
}

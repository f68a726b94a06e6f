// The sortable table of a folder's scores. Names only ever go in as text.

const ofNotes = (read) => (item) => (item.compared ? read(item.scores) : undefined);
const errors = (kind) => ofNotes((scores) => scores.errors[kind]);
/** Each reads undefined from a file that lacks it. A narrow screen has no room for minor ones. */
const COLUMNS = [
  { title: "File", isName: true, read: (item) => item.name },
  { title: "Note F", isMeasure: true, read: ofNotes((scores) => scores.note.f_measure) },
  { title: "With offset", isMeasure: true, minor: true, read: ofNotes((s) => s.note_with_offset.f_measure) },
  { title: "Frame F", isMeasure: true, minor: true, read: ofNotes((scores) => scores.frame.f_measure) },
  { title: "Notes", minor: true, read: ofNotes((scores) => scores.reference_notes) },
  { title: "Missed", read: errors("missed") },
  { title: "Extra", read: errors("extra") },
  { title: "Octave", minor: true, read: errors("octave") },
  { title: "Early", minor: true, read: errors("early") },
  { title: "Late", minor: true, read: errors("late") },
  { title: "Drums F", isMeasure: true, read: ({ scores }) => scores.instruments?.drums?.note.f_measure },
  { title: "Beat F", isMeasure: true, read: ({ scores }) => scores.beat?.f_measure },
  { title: "Chords", isMeasure: true, read: ({ scores }) => scores.chords?.majmin },
];
const NARROW_COLUMNS = 4;

const valuesIn = (column, items) => items.map(column.read).filter((value) => value !== undefined);
const formatted = (column, value) => (column.isMeasure ? value?.toFixed(3) : value) ?? "";

function measuresOf(item) {
  const measures = COLUMNS.filter((column) => column.isMeasure && column.read(item) !== undefined);
  return measures.map((column) => `${column.title} ${formatted(column, column.read(item))}`);
}

function showTable(container, items, onChoose) {
  const [head, body, foot] = ["thead", "tbody", "tfoot"].map((tag) => container.querySelector(tag));
  const columns = COLUMNS.filter((column) => valuesIn(column, items).length);
  const major = columns.filter((column) => !column.minor).slice(0, NARROW_COLUMNS);

  function addRow(section, tag, contentOf) {
    const row = section.insertRow();
    for (const column of columns) {
      addChild(row, tag, { className: major.includes(column) ? "" : "minor" }).append(contentOf(column));
    }
    return row;
  }

  const rowOf = (item) => addRow(body, "td", (column) => formatted(column, column.read(item)));
  const rows = new Map(items.map((item) => [item, rowOf(item)]));
  for (const [item, row] of rows) {
    Object.assign(row, { tabIndex: 0, ariaCurrent: item === items[0] });
    row.onkeydown = (event) => event.key === "Enter" && row.click();
    row.onclick = () => {
      for (const other of body.rows) other.ariaCurrent = other === row;
      onChoose(item);
    };
  }

  addRow(foot, "td", (column) => {
    if (column.isName) return "Mean and total";
    const values = valuesIn(column, items);
    return formatted(column, sumOf(values) / (column.isMeasure ? values.length : 1));
  });

  const button = ({ title }) => Object.assign(document.createElement("button"), { textContent: title });
  const titles = [...addRow(head, "th", button).cells];
  titles.forEach((cell, index) => {
    const { isName, read } = columns[index];
    const compare = (a = -1, b = -1) => (isName ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
    cell.onclick = () => {
      const sign = cell.ariaSort === "ascending" ? -1 : 1;
      for (const other of titles) other.ariaSort = null;
      cell.ariaSort = sign > 0 ? "ascending" : "descending";
      const sorted = [...items].sort((a, b) => sign * compare(read(a), read(b)));
      for (const item of sorted) body.append(rows.get(item));
    };
  });
  container.hidden = false;
}

function showLeftOut(container, lines) {
  container.querySelector("summary").textContent = `Not scored: ${lines.length}`;
  for (const line of lines) addChild(container.querySelector("ul"), "li", { textContent: line });
  container.hidden = !lines.length;
}

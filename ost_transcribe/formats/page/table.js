// The sortable table of a folder's scores. Names only ever go in as text.

const measureColumn = (title, key, minor) => ({
  title,
  minor,
  isMeasure: true,
  read: (item) => item.scores[key].f_measure,
});
const errorColumn = (title, minor) => ({
  title,
  minor,
  read: (item) => item.scores.errors[title.toLowerCase()],
});
/** A narrow screen leaves out the minor ones. */
const COLUMNS = [
  { title: "File", isName: true, read: (item) => item.name },
  measureColumn("Note F", "note", false),
  measureColumn("With offset", "note_with_offset", true),
  measureColumn("Frame F", "frame", true),
  { title: "Notes", minor: true, read: (item) => item.scores.reference_notes },
  errorColumn("Missed", false),
  errorColumn("Extra", false),
  errorColumn("Octave", true),
  errorColumn("Early", true),
  errorColumn("Late", true),
];

function addRow(section, tag, valueOf) {
  const row = section.insertRow();
  for (const column of COLUMNS) {
    const cell = addChild(row, tag, { className: column.minor ? "minor" : "" });
    const value = valueOf(column);
    cell.append(column.isMeasure && tag === "td" ? value.toFixed(3) : value);
  }
  return row;
}

function showTable(container, items, onChoose) {
  const [head, body, foot] = ["thead", "tbody", "tfoot"].map((tag) => container.querySelector(tag));
  const rows = new Map(items.map((item) => [item, addRow(body, "td", ({ read }) => read(item))]));
  for (const [item, row] of rows) {
    Object.assign(row, { tabIndex: 0, ariaCurrent: item === items[0] });
    row.onkeydown = (event) => event.key === "Enter" && row.click();
    row.onclick = () => {
      for (const other of body.rows) other.ariaCurrent = other === row;
      onChoose(item);
    };
  }

  addRow(foot, "td", ({ isName, isMeasure, read }) =>
    isName ? "Mean and total" : sumOf(items.map(read)) / (isMeasure ? items.length : 1),
  );

  const button = ({ title }) => Object.assign(document.createElement("button"), { textContent: title });
  const titles = [...addRow(head, "th", button).cells];
  titles.forEach((cell, index) => {
    const { isName, read } = COLUMNS[index];
    const compare = (a, b) => (isName ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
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

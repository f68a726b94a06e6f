// The sortable table of a folder's scores. Names only ever go in as text.

const MEASURES = { "Note F": "note", "With offset": "note_with_offset", "Frame F": "frame" };
const COUNTS = { Missed: "missed", Extra: "extra", Octave: "octave", Early: "early", Late: "late" };

function showTable(container, items, onChoose) {
  const [head, body, foot] = ["thead", "tbody", "tfoot"].map((tag) => container.querySelector(tag));
  const measures = Object.values(MEASURES);
  const isMeasure = (column) => column >= 1 && column <= measures.length;
  const addRow = (section, values) => {
    const row = section.insertRow();
    values.forEach((value, column) => {
      row.insertCell().textContent = isMeasure(column) ? value.toFixed(3) : value;
    });
    return row;
  };

  const entries = items.map((item) => {
    const values = [
      item.name,
      ...measures.map((key) => item.scores[key].f_measure),
      item.scores.reference_notes,
      ...Object.values(COUNTS).map((key) => item.scores.errors[key]),
    ];
    const row = addRow(body, values);
    row.tabIndex = 0;
    row.onclick = () => {
      for (const other of body.rows) other.setAttribute("aria-current", other === row);
      onChoose(item);
    };
    row.onkeydown = (event) => event.key === "Enter" && row.click();
    return { values, row };
  });
  body.rows[0].setAttribute("aria-current", true);

  const titles = ["File", ...Object.keys(MEASURES), "Notes", ...Object.keys(COUNTS)];
  const totals = titles.map((_, column) => {
    if (column === 0) return "Mean and total";
    const sum = entries.reduce((total, { values }) => total + values[column], 0);
    return isMeasure(column) ? sum / entries.length : sum;
  });
  addRow(foot, totals);

  const titleRow = head.insertRow();
  titles.forEach((title, column) => {
    const cell = titleRow.appendChild(document.createElement("th"));
    cell.appendChild(document.createElement("button")).textContent = title;
    cell.onclick = () => {
      const sign = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of titleRow.cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const compare = (a, b) => (column ? a - b : a.localeCompare(b, undefined, { numeric: true }));
      entries.sort((a, b) => sign * compare(a.values[column], b.values[column]));
      for (const { row } of entries) body.append(row);
    };
  });
  container.hidden = false;
}

// As in `store/tsv.py`.
const FORMULA = /^['\s]*[=+\-@]/;
const KEEP_DOWNLOAD_MS = 60_000;

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

/** Like the `.tsv` files of a run: no text in it runs as a formula. */
function saveTable(name, header, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = FORMULA.test(value) ? `'${value}` : value;
    return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [header, ...rows].map((row) => `${row.map(cell).join("\t")}\n`);
  saveFile(name, new Blob(["\ufeff", ...lines], { type: "text/tab-separated-values" }));
}

function saveRecords(name, columns, records) {
  saveTable(name, columns, records.map((record) => columns.map((column) => record[column])));
}

// Figures carry their own colours and type, so that a saved one looks as it does here.
const INK = { text: "#22252a", faint: "#62676f", grid: "#e7e5df", axis: "#8a8f96", paper: "#ffffff" };
// Okabe and Ito's colours, which the colour-blind can tell apart.
const SERIES_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const FONT = { size: 13, family: "Helvetica, Arial, sans-serif", line: 16 };
const PNG_SCALE = 3;
const MOST_PNG_PIXELS = 16_000;
const NOT_IN_XML = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const rounded = (pixels) => Math.round(10 * pixels) / 10;

function label(text, x, y, attributes) {
  const place = { x: rounded(x), y: rounded(y + 0.35 * FONT.size) };
  return shape("text", { ...place, fill: INK.text, ...attributes }, text.replace(NOT_IN_XML, "\ufffd"));
}

function stroke(points, colour, attributes) {
  return shape("polyline", { points: points.flat().map(rounded).join(" "), fill: "none", stroke: colour, ...attributes });
}

function sheet(width, height, title, ...children) {
  const type = { "font-family": FONT.family, "font-size": FONT.size };
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const name = title.replace(NOT_IN_XML, "\ufffd");
  const paper = shape("rect", { width, height, fill: INK.paper });
  return shape("svg", { ...size, ...type, role: "img", "aria-label": name }, paper, children);
}

const ruler = element("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;
const widthOf = (text) => ruler.measureText(text).width;

/** A text as lines that fit. A word that is too long for one is broken. */
function wrapped(text, width) {
  const words = text.split(/(?<=[\s/_-])/).flatMap((word) => (widthOf(word) > width ? characters(word) : word));
  const lines = [""];
  for (const word of words) {
    if (lines.at(-1) && widthOf(lines.at(-1) + word.trimEnd()) > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trimEnd());
}

const paragraph = (lines, x, y, attributes) => lines.map((line, n) => label(line, x, y + n * FONT.line, attributes));

/** Round values from `low` or below to `high` or above, at most about `most` of them. */
function roundTicks(low, high, most, leastStep = 0) {
  const span = high - low || Math.abs(high) || 1;
  const power = 10 ** Math.floor(Math.log10(span / most));
  const step = Math.max(leastStep, power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= most));
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, n) => Number(((first + n) * step).toPrecision(12)));
}

const tickText = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;
const upright = (lines, x, y) =>
  shape("g", { transform: `rotate(-90 ${x} ${rounded(y)})` }, paragraph(lines, x, y, { "text-anchor": "middle" }));

/** Buttons that save the drawing in `frame`. */
function figureButtons(frame, name) {
  const markup = () => new XMLSerializer().serializeToString(frame.querySelector("svg"));
  const saveSvg = () => saveFile(`${name}.svg`, new Blob([markup()], { type: "image/svg+xml" }));
  const savePng = async () => {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(markup())}` });
    await image.decode();
    const scale = Math.min(PNG_SCALE, MOST_PNG_PIXELS / image.naturalHeight);
    const canvas = element("canvas", { width: scale * image.naturalWidth, height: scale * image.naturalHeight });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => saveFile(`${name}.png`, blob));
  };
  const saver = (format, save) =>
    button(`Save ${format.toUpperCase()}`, () => frame.querySelector("svg") && save(), { name: format, class: "link" });
  return [saver("svg", saveSvg), saver("png", savePng)];
}

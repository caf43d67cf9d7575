/** Without case, Latin accents, the vowel points of Hebrew and Arabic, and what typesetting changes. */
function folded(text) {
  return text
    .replace(/[‘’‚ʼ´`]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b\u2060]/g, "")
    .replace(/[\u2010-\u2013]/g, "-")
    .replace(/[^\S\n]+/g, " ")
    .replaceAll("ß", "ss")
    .replaceAll("ς", "σ")
    .replaceAll("ı", "i");
}

const VERDICTS = {
  accept: { label: "Accept", done: "accepted", sign: "✓", key: "a" },
  reject: { label: "Reject", done: "rejected", sign: "✕", key: "r" },
};

function decide(target, decision) {
  decisions.set(target, "decision", decision);
  decisions.save();
}

function decisionSign({ decision, note }) {
  const { done, sign } = VERDICTS[decision] ?? {};
  return [
    decision && element("span", { class: `sign ${decision}`, role: "img", "aria-label": done }, sign),
    note && element("span", { class: "sign", role: "img", "aria-label": `note: ${note}`, title: note }, "✎"),
  ];
}

/** The buttons and the note of the open row. */
class DecisionControls {
  constructor(onDone) {
    this.buttons = Object.entries(VERDICTS).map(([name, { label, sign, key }]) => {
      const toggle = () => decide(this.target, decisions.of(this.target).decision === name ? "" : name);
      const hint = element("kbd", { "aria-hidden": true }, key);
      return button([`${sign} ${label}`, hint], toggle, { name, class: `button ${name}`, "aria-keyshortcuts": key });
    });
    this.note = element("textarea", {
      name: "note",
      rows: 1,
      dir: "auto",
      placeholder: "Note",
      "aria-label": "Note",
      oninput: () => decisions.set(this.target, "note", this.note.value),
      onblur: () => decisions.save(),
      onkeydown: (event) => {
        if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
        event.preventDefault();
        event.stopPropagation();
        onDone();
      },
    });
    this.node = element("div", { class: "decide" }, this.buttons, this.note);
    decisions.addEventListener("change", () => this.target && this.show(this.target));
  }

  show(target) {
    this.target = target;
    const { decision, note } = decisions.of(target);
    for (const each of this.buttons) each.ariaPressed = each.name === decision;
    // The file keeps no space at a note's end, but the reader may just have typed one.
    if (this.note.value.trim() !== note.trim()) this.note.value = note;
  }
}

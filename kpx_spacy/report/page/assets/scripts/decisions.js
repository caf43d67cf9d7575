const DECIDED = ["decision", "note"];
const RETRY_MS = 3000;
const keyOf = ({ list, phrase }) => JSON.stringify([list, phrase]);

/** What `decisions.tsv` says, with the reader's unsaved changes on top. Fires "change".
 *
 * A change holds a row's `list` and `phrase`, a new `decision` or `note`, and in `seen` what that replaces.
 */
class Decisions extends EventTarget {
  unsaved = new Unsaved(() => this.#announce());
  #saved = new Map();
  #queue = Promise.resolve();
  #retry;

  constructor() {
    super();
    this.#take(DATA.decisions);
    if (DATA.server) {
      this.save();
      addEventListener("focus", () => this.save());
    } else {
      this.unsaved.all.forEach((change) => this.#carryOver(change));
    }
  }

  of(target) {
    const saved = this.#savedOf(target);
    const { decision, note, seen } = this.unsaved.get(keyOf(target)) ?? {};
    const shown = { ...saved, list: target.list, phrase: target.phrase };
    // Where the file has changed since, its decision is the newer, and both notes stay.
    if (decision !== undefined && seen.decision === saved.decision) shown.decision = decision;
    if (note !== undefined && (seen.note.trim() === saved.note || note.trim().startsWith(saved.note))) shown.note = note;
    else if (note && !saved.note.includes(note)) shown.note = `${saved.note} / ${note}`;
    return shown;
  }

  get all() {
    const targets = new Map([...this.#saved.values(), ...this.unsaved.all].map((target) => [keyOf(target), target]));
    return [...targets.values()].map((target) => this.of(target)).filter(({ decision, note }) => decision || note);
  }

  /** Kept by the browser at once, and written to the file by `save`. */
  set({ list, phrase }, name, value) {
    const key = keyOf({ list, phrase });
    const change = { list, phrase, ...this.unsaved.get(key), [name]: value };
    this.unsaved.set(key, { ...change, seen: { ...change.seen, [name]: this.#savedOf(change)[name] } });
    this.#announce();
  }

  /** Sends what is unsaved, and reads the file again. One request waits for the other. */
  save(request = {}) {
    if (DATA.server) this.#queue = this.#queue.then(() => this.#exchange(request));
    return this.#queue;
  }

  async #exchange(request) {
    clearTimeout(this.#retry);
    const changes = this.unsaved.all;
    try {
      this.#take(await source.decisions({ ...request, changes }));
      changes.forEach((change) => this.#settle(change));
    } catch (error) {
      this.problem = error.message;
      if (this.unsaved.all.length) this.#retry = setTimeout(() => this.save(), RETRY_MS);
    }
    this.#announce();
  }

  /** The reader may have changed the row again while the request was under way. */
  #settle(sent) {
    const now = this.unsaved.get(keyOf(sent));
    if (!now) return;
    const later = DECIDED.filter((name) => now[name] !== sent[name]);
    const change = { list: sent.list, phrase: sent.phrase, seen: {} };
    for (const name of later) [change[name], change.seen[name]] = [now[name], sent[name] ?? now.seen[name]];
    this.unsaved.set(keyOf(sent), later.length ? change : null);
  }

  /** For a file that a later run has written: its row may be spelt otherwise, or have the change already. */
  #carryOver(change) {
    const list = LISTS.get(change.list);
    const isSame = (spelling) => folded(spelling) === folded(change.phrase);
    const phrase = list?.phrases.includes(change.phrase)
      ? change.phrase
      : list?.phrases.find((own, row) => isSame(own) || list.items("forms", row).some(isSame));
    if (!phrase || (phrase !== change.phrase && this.unsaved.get(keyOf({ ...change, phrase })))) return;
    const moved = { ...change, phrase };
    const isSaved = DECIDED.every((name) => [undefined, this.#savedOf(moved)[name]].includes(moved[name]));
    if (!isSaved && phrase === change.phrase) return;
    this.unsaved.set(keyOf(moved), isSaved ? null : moved);
    if (phrase !== change.phrase) this.unsaved.set(keyOf(change), null);
  }

  #savedOf(target) {
    return this.#saved.get(keyOf(target)) ?? { decision: "", note: "" };
  }

  #take({ verdicts, undone, problem }) {
    this.#saved = new Map(verdicts.map((verdict) => [keyOf(verdict), verdict]));
    Object.assign(this, { undone, problem });
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

// A page to publish has none.
const decisions = DATA.decisions && new Decisions();
const targetOf = (list, row) => ({ list: list.name, phrase: list.phrases[row] });

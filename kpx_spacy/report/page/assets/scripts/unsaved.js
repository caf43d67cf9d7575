/** Changes to decisions that are not in `decisions.tsv` yet. The browser keeps them through a crash.
 *
 * Each row has an entry of its own, so that two tabs never write over each other's.
 */
class Unsaved {
  #prefix = `kpx ${DATA.server?.folder ?? location.pathname} `;
  #entries = new Map();
  isKept = true;

  constructor(onOtherTab) {
    this.#withStorage((storage) => Object.keys(storage).forEach((name) => this.#take(name, storage.getItem(name))));
    addEventListener("storage", ({ key, newValue }) => this.#take(key, newValue) && onOtherTab());
    addEventListener("beforeunload", (event) => !this.isKept && this.all.length && event.preventDefault());
  }

  get all() {
    return [...this.#entries.values()];
  }

  get(key) {
    return this.#entries.get(key);
  }

  /** Null removes it. */
  set(key, entry) {
    const [name, text] = [this.#prefix + key, entry && JSON.stringify(entry)];
    this.#take(name, text);
    this.#withStorage((storage) => (entry ? storage.setItem(name, text) : storage.removeItem(name)));
  }

  #take(name, text) {
    if (!name?.startsWith(this.#prefix)) return false;
    const key = name.slice(this.#prefix.length);
    if (text) this.#entries.set(key, JSON.parse(text));
    else this.#entries.delete(key);
    return true;
  }

  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.isKept = false; // It is switched off, or full.
    }
  }
}

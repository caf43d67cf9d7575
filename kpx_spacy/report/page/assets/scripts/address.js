// Browsers refuse a page that rewrites its address as fast as a held key repeats.
const ADDRESS_DELAY_MS = 100;

/** All that is on view, as names and texts after the "#". Views change it, and then show what it says. */
class Address {
  #state = {};
  #series = null;
  #timer;

  get state() {
    return this.#state;
  }

  start(show) {
    this.show = show;
    const read = () => {
      clearTimeout(this.#timer);
      this.#series = null;
      this.#state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
      show(this.#state);
    };
    addEventListener("popstate", read);
    read();
  }

  /** An empty value removes its name. Changes in one `series`, such as typing, are one step for Back. */
  change(changes, series = null) {
    this.go({ ...this.#state, ...changes }, series);
  }

  go(state, series = null) {
    clearTimeout(this.#timer);
    const continues = series !== null && series === this.#series;
    if (!continues) this.#write("replaceState");
    const given = Object.entries(state).filter(([, value]) => value);
    this.#state = Object.fromEntries(given.map(([name, value]) => [name, value === true ? "1" : String(value)]));
    this.#series = series;
    if (continues) this.#timer = setTimeout(() => this.#write("replaceState"), ADDRESS_DELAY_MS);
    else this.#write("pushState");
    this.show(this.#state);
  }

  #write(how) {
    const hash = `#${new URLSearchParams(this.#state)}`;
    if (hash !== (location.hash || "#")) history[how](null, "", hash);
  }
}

const address = new Address();

/** A function that says whether its arguments differ from those of its last call. */
function changeWatcher() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}

/** Answers from `kpx explore`. */
class ServerSource {
  fields = DATA.server.fields;
  lines = (request) => this.#answer("lines", request);
  collocates = (request) => this.#answer("collocates", request);
  table = (request) => this.#answer("table", request);
  slots = (request) => this.#answer("slots", request);
  decisions = (request = {}) => this.#answer("decisions", request);
  glossary = async (format) => (await this.#ask("glossary", { format })).blob();

  async #answer(name, request) {
    return (await this.#ask(name, request)).json();
  }

  async #ask(name, request) {
    const token = new URLSearchParams(location.search).get("token");
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const options = { method: "POST", headers, body: JSON.stringify(request) };
    const response = await fetch(`/api/${name}?run=${DATA.server.run}`, options).catch(() => {
      throw new Error("“kpx explore” is not running. Start it again, and open the link that it prints.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }
}

const source = DATA.server ? new ServerSource() : new FileSource();

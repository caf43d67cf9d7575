/** Inputs that each stand for one name in the address. */
class Controls {
  #inputs = [];

  /** `when` is "input" to act on each key, or "change" to wait for Enter. */
  text(name, attributes, when = "input") {
    return this.#bind(element("input", { name, dir: "auto", ...attributes }), when, "");
  }

  number(label, name, placeholder = "any", when = "input") {
    return element("label", {}, label, this.text(name, { type: "number", min: 0, placeholder }, when));
  }

  /** `options` are values, or pairs of a value and its label. */
  choice(label, name, options, usual) {
    const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
    const select = element("select", { name }, pairs.map(([value, text]) => element("option", { value }, text)));
    return element("label", {}, label, this.#bind(select, "change", usual ?? pairs[0]?.[0]));
  }

  check(label, name) {
    return element("label", {}, this.#bind(element("input", { type: "checkbox", name }), "change", ""), label);
  }

  /** Sets the inputs, and returns their values. A choice that is not on offer becomes the usual one. */
  show(state) {
    const values = {};
    for (const { input, usual } of this.#inputs) {
      let value = state[input.name] ?? usual;
      if (input.options && ![...input.options].some((option) => option.value === value)) value = usual;
      if (input.type === "checkbox") input.checked = Boolean(value);
      else if (input.value !== value) input.value = value;
      values[input.name] = value;
    }
    return values;
  }

  #bind(input, when, usual) {
    this.#inputs.push({ input, usual });
    input.addEventListener(when, () => {
      const value = input.type === "checkbox" ? input.checked : input.value;
      address.change({ [input.name]: value === usual ? null : value }, when === "input" ? input.name : null);
    });
    return input;
  }
}

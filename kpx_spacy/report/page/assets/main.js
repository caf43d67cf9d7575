function start() {
  const detail = new Detail();
  const lists = DATA.lists.map((data) => new List(data));
  const empty = (list) => ({
    node: element("section", { id: list.name }, element("p", { class: "empty" }, `No ${list.title.toLowerCase()}. ${list.whyEmpty}`)),
  });
  // A view is built when it is first shown.
  const tabs = lists.map((list) => ({
    id: list.name,
    label: [list.title, element("small", {}, whole(list.total))],
    build: () => (list.length ? new TableView(list, detail) : empty(list)),
  }));
  const plotted = lists.find((list) => list.name === "keyphrases" && list.has("keyness") && list.has("phraseness"));
  if (plotted) tabs.push({ id: "plot", label: "Plot", build: () => new PlotView(plotted, detail) });
  const methods = { node: document.getElementById("methods") };
  methods.node.tabIndex = 0;
  tabs.push({ id: "methods", label: "Methods", view: methods });

  function select(chosen) {
    chosen.view ??= chosen.build();
    const { node } = chosen.view;
    node.setAttribute("role", "tabpanel");
    node.setAttribute("aria-labelledby", chosen.button.id);
    if (!node.isConnected) document.getElementById("views").append(node);
    for (const tab of tabs) {
      tab.button.setAttribute("aria-selected", tab === chosen);
      tab.button.tabIndex = tab === chosen ? 0 : -1;
      if (tab.view) tab.view.node.hidden = tab !== chosen;
    }
    detail.setOpen(false);
    chosen.view.show?.();
  }

  tabs.forEach((tab, place) => {
    const onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (!step) return;
      const next = tabs.at((place + step) % tabs.length);
      select(next);
      next.button.focus();
    };
    tab.button = element("button", { id: `tab-${tab.id}`, role: "tab", onclick: () => select(tab), onkeydown }, tab.label);
    document.getElementById("tabs").append(tab.button);
  });
  select(tabs[Math.max(0, lists.findIndex((list) => list.length))]);
}

start();

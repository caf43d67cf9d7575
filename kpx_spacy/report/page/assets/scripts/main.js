function addTabs() {
  for (const list of LISTS.values()) {
    const why = element("p", { class: "empty" }, `No ${list.title.toLowerCase()}. ${list.whyEmpty}`);
    const build = () => (list.rows.length ? new TableView(list) : { node: element("section", {}, why) });
    addTab(list.name, [list.title, element("small", {}, whole(list.total))], build);
  }
  if (DATA.server) addTab("search", "Search", () => new SearchView());
  if (FILLED_LISTS.length) {
    const plotted = FILLED_LISTS.find((list) => list.has("keyness")) ?? FILLED_LISTS[0];
    if (source.fields.length) addTab("figure", "Figure", () => new FigureView());
    addTab("plot", "Plot", () => new PlotView(plotted));
  }
  if (decisions) addTab("decisions", ["Decisions", element("small")], () => new DecisionsView());
  const methods = document.getElementById("methods");
  methods.hidden = true;
  addTab("methods", "Methods", () => ({ node: methods }));
}

function watchDecisions() {
  const hasChanged = changeWatcher();
  const show = () => {
    const { all, problem, undone, unsaved } = decisions;
    TABS.get("decisions").button.lastChild.textContent = all.length ? whole(all.length) : "";
    const waiting = (problem || !unsaved.isKept) && unsaved.all.length;
    if (hasChanged(problem, undone, waiting)) showDecisionProblems(document.getElementById("problems"));
  };
  decisions.addEventListener("change", show);
  show();
}

/** Paper cannot be scrolled or unfolded. */
function beforePrint() {
  currentTab().view.beforePrint?.();
  const closed = document.querySelectorAll("details:not([open])");
  const setOpen = (open) => closed.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
}

addTabs();
if (decisions) watchDecisions();
address.start(showState);
detail.narrow.addEventListener("change", () => matchMedia("print").matches || showState(address.state));
document.addEventListener("keydown", onKey);
addEventListener("beforeprint", beforePrint);

/** The views, of which each is built when it is first shown and keeps its last state. */
const TABS = new Map();

function addTab(id, title, build) {
  const onkeydown = ({ key, altKey }) => {
    const step = !altKey && { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    const ids = [...TABS.keys()];
    const next = ids.at((ids.indexOf(id) + step) % ids.length);
    address.go(lastStateOf(next));
    TABS.get(next).button.focus();
  };
  const onclick = () => address.go(lastStateOf(id));
  const tab = element("button", { id: `tab-${id}`, role: "tab", onclick, onkeydown }, title);
  TABS.set(id, { id, build, button: tab });
  document.getElementById("tabs").append(tab);
}

const lastStateOf = (id) => ({ ...TABS.get(id).state, view: id });
const currentTab = () => TABS.get(address.state.view) ?? TABS.get(FILLED_LISTS[0]?.name ?? "methods");

function showState(state) {
  const chosen = currentTab();
  if (!chosen.view) {
    chosen.view = chosen.build();
    filled(chosen.view.node, { id: chosen.id, role: "tabpanel", "aria-labelledby": chosen.button.id }, []);
    document.getElementById("views").append(chosen.view.node);
  }
  for (const tab of TABS.values()) {
    tab.button.ariaSelected = tab === chosen;
    tab.button.tabIndex = tab === chosen ? 0 : -1;
    if (tab.view) tab.view.node.hidden = tab !== chosen;
  }
  chosen.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  chosen.state = state;
  detail.show(chosen.view.show?.(state), chosen.view, state);
}

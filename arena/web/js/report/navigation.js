// The history decides which dialogs are open, so that Back closes one and Forward opens it again.
// The address names the replay. An entry's state holds the board, the list, and whether this page added it.

const [listDialog, replayDialog] = [$("#list-dialog"), $("#replay-dialog")];
const openers = new Map(); // what had the focus when each dialog opened
const wantedMatch = () => new URLSearchParams(location.hash.slice(1)).get("match");
const wanted = (dialog) => (dialog === listDialog ? Boolean(history.state?.list) : wantedMatch() !== null);

function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

function visit(state, address) {
  history.pushState({ ...history.state, ...state, added: true }, "", address);
  followAddress();
}

const openMatches = (bot, opponent = null, round = null) => visit({ list: [bot, opponent, round] }, location.href);
const openReplay = (match) => visit({}, linkTo(match));

function followAddress() {
  remember({ board: shownBoard });
  for (const dialog of [replayDialog, listDialog]) if (dialog.open && !wanted(dialog)) dialog.close();
  if (wanted(listDialog) && !listDialog.open) {
    showMatches(...history.state.list);
    openDialog(listDialog);
  }
  if (!wanted(replayDialog)) return;
  openDialog(replayDialog);
  const match = MATCHES.find(({ id, folder }) => id === linked("match") && folder === (linked("folder") ?? 0));
  if (match) showReplay(match, linked("move"));
  else showMissing(wantedMatch());
}

function openDialog(dialog) {
  if (dialog.open) return;
  openers.set(dialog, document.activeElement);
  dialog.showModal();
}

function closed(dialog) {
  if (dialog.open) return; // it has been opened again meanwhile
  viewer.pause();
  clearTimeout(setAddress.pending);
  if (!wanted(dialog)) return returnFocus(dialog);
  // The reader closed it, so the history must follow.
  if (history.state.added) {
    addEventListener("popstate", () => returnFocus(dialog), { once: true });
    history.back();
  } else {
    history.replaceState(history.state, "", location.pathname + location.search);
    returnFocus(dialog);
  }
}

/** Later, as going back to a section's address takes the focus away. A replay from a link has no opener. */
function returnFocus(dialog) {
  const opener = openers.get(dialog);
  const node = opener.isConnected && opener !== document.body ? opener : $("nav a");
  setTimeout(() => node.focus({ preventScroll: true }));
}

addEventListener("popstate", followAddress);
for (const dialog of [listDialog, replayDialog]) {
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => closed(dialog));
}

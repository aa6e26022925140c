// A contest's pages work without this. It keeps them up to date, and draws the rating's history.

const SLOW = 5000; // milliseconds between updates
const QUICK = 700; // while an upload is being checked
let ratings = DATA.history;

/** Fetch this page again, and take over its live parts, unless the reader is using them. */
async function update() {
  if (!document.hidden) {
    try {
      const answer = await fetch(location.href.split("#")[0], { headers: { Accept: "text/html" } });
      $("#offline").hidden = answer.status < 500;
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
      for (const part of answer.ok ? $$("[data-live]") : []) {
        const next = fresh.getElementById(part.id);
        const inUse = part.matches("select:focus, :active, :has(:focus-visible)") || getSelection().containsNode(part, true) && !getSelection().isCollapsed;
        if (!next || inUse || next.isEqualNode(part)) continue;
        if (part.value) next.value = part.value;
        part.replaceWith(next);
      }
      if (answer.ok && ratings) {
        ratings = JSON.parse(fresh.getElementById("data").textContent).history;
        drawHistory();
      }
    } catch {
      $("#offline").hidden = false;
    }
  }
  schedule();
}

function schedule() {
  if ($("[data-live]")) setTimeout(update, $(".checking") ? QUICK : SLOW);
}

/** A line for each version, in its 95% interval. Time runs by the ratings, so that no idle week squeezes them. */
function drawHistory() {
  const plot = $("#history");
  if (!ratings.length) return plot.replaceChildren(html("p", { class: "muted" }, "There is no rating yet."));
  const [width, height] = [plot.clientWidth, 220];
  const range = [Math.min(...ratings.map((point) => point[3])), Math.max(...ratings.map((point) => point[4]))];
  const x = scale([0, ratings.length - 1], [40, width - 12]);
  const y = scale(range, [height - 22, 18]);
  const day = (point) => new Date(1000 * point[0]).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  const runs = [];
  ratings.forEach((point, at) => {
    if (point[1] !== ratings[at - 1]?.[1]) runs.push([]);
    runs.at(-1).push(at);
  });
  const line = (run, value) => run.map((at) => `${x(at)},${y(ratings[at][value])}`);
  let labelled = -Infinity;
  const drawn = runs.map((run) => {
    const [start, end] = [x(run[0]), run.at(-1)];
    const hasRoom = start - labelled > 34;
    if (hasRoom) labelled = start;
    return [
      svg("polygon", { class: "band", points: [...line(run, 3), ...line(run, 4).reverse()].join(" ") }),
      svg("polyline", { class: "rating", points: line(run, 2).join(" ") }),
      svg("circle", { cx: x(end), cy: y(ratings[end][2]), r: 3 }),
      hasRoom ? svg("text", { x: start, y: 10 }, `@${ratings[end][1].split("@").at(-1)}`) : null,
    ];
  });
  plot.replaceChildren(
    chartSvg(width, height, `The rating is now ${ratings.at(-1)[2].toFixed(1)}`,
      ticks(...range, 4).map((value) => [
        svg("line", { class: "rule", x1: 34, x2: width, y1: y(value), y2: y(value) }),
        svg("text", { x: 28, y: y(value) + 4, "text-anchor": "end" }, value),
      ]),
      drawn,
      svg("text", { x: 40, y: height - 4 }, day(ratings[0])),
      svg("text", { x: width, y: height - 4, "text-anchor": "end" }, day(ratings.at(-1))),
    ),
  );
}

/** A folder's .env holds secrets, and its .git or .venv would pass the limit. The server keeps none of them. */
function withoutHidden(files) {
  const kept = new DataTransfer();
  for (const file of files) if (!file.webkitRelativePath.includes("/.")) kept.items.add(file);
  return kept.files;
}

/** Refuse at once what the server would refuse only after it had all been sent. */
function guardUpload(form) {
  const inputs = $$("input[type=file]", form);
  for (const input of inputs) {
    input.addEventListener("change", () => {
      for (const other of inputs) other.setCustomValidity("");
      for (const other of inputs) if (other !== input) other.value = "";
      if (input.webkitdirectory) input.files = withoutHidden(input.files);
      const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
      if (size > form.dataset.limit) input.setCustomValidity(`Sorry, ${form.dataset.refusal}.`);
    });
  }
}

if (ratings) onWidth($("#history"), drawHistory);
if ($("#upload")) guardUpload($("#upload"));
schedule();

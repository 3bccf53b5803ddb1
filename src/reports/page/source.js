// A file's text, with the time, the work and the findings of each line.
{
  const context = 12; // lines that are shown around each annotated one
  const menu = find("#source select");
  const table = find("#source table");
  const files = Object.entries(profile.sources).map(([name, text]) => ({
    name,
    text,
    marks: new Map(),
  }));
  const fileNamed = new Map(files.map((file) => [file.name, file]));

  function markAt({ file, line }) {
    const marks = fileNamed.get(file)?.marks ?? new Map();
    if (!marks.has(line))
      marks.set(line, {
        sites: new Set(),
        host: 0,
        device: 0,
        operations: 0,
        bytes: 0,
        findings: [],
      });
    return marks.get(line);
  }

  const weight = (site) => (site.kind === "wait" ? 0 : site.seconds);
  for (const site of sites) {
    const mark = markAt(site);
    let outer = site;
    while (outer && !mark.sites.has(outer)) outer = sites[outer.parent];
    // A site inside another of the same line is in that one's time already.
    if (!outer) {
      mark.host += site.host_seconds;
      mark.device += site.totals.device_seconds;
    }
    // The two overlap, as when the host waits for the line's own kernel.
    mark.seconds = Math.max(mark.host, mark.device);
    mark.sites.add(site);
    if (!mark.longest || weight(site) > weight(mark.longest)) mark.longest = site;
    for (const line of site.counts?.lines ?? []) {
      markAt(line).operations += operationsOf(line);
      markAt(line).bytes += line.bytes_accessed;
    }
  }
  for (const finding of profile.findings) markAt(finding).findings.push(finding);

  function rowsOfLine(text, line, mark, isCounted) {
    const time = withMeter(
      timeText(mark?.seconds),
      mark?.seconds,
      run.seconds,
      mark?.longest?.colour,
    );
    const work = isCounted
      ? [amountText(mark?.operations, "op"), amountText(mark?.bytes, "B")]
      : [];
    const row = element(
      "tr",
      { "data-line": line },
      ...[time, ...work].map((cell) => element("td", {}, cell)),
      element("td", { class: "quiet" }, line),
      element("td", { class: "code left" }, shortened(text, 2000)),
    );
    if (mark?.longest) row.dataset.site = mark.longest.index;
    return [
      row,
      ...(mark?.findings ?? []).map((finding) =>
        element(
          "tr",
          {},
          element("td", { colspan: work.length + 2 }),
          element(
            "td",
            { class: "remark left" },
            `▲ ${finding.kind}`,
            finding.gain_seconds > 0 ? `, likely gain ${timeText(finding.gain_seconds)}` : "",
          ),
        ),
      ),
    ];
  }

  function draw() {
    const { text, marks } = files[menu.selectedIndex];
    const lines = text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r\n|\r|\n/);
    const isCounted = [...marks.values()].some((mark) => mark.operations || mark.bytes);
    const rows = (from, to) =>
      lines
        .slice(from, to)
        .flatMap((line, i) => rowsOfLine(line, from + i + 1, marks.get(from + i + 1), isCounted));
    function folded(from, to) {
      if (to - from < 4) return rows(from, to);
      const row = element(
        "tr",
        {},
        element("td", { class: "more", colspan: 5 }, `${countText(to - from)} more lines`),
      );
      const end = Math.min(to, from + 2000);
      row.onclick = () => row.replaceWith(...rows(from, end), ...folded(end, to));
      return [row];
    }

    const headings = ["Time", ...(isCounted ? ["Work", "Accessed"] : []), "", ""];
    table.replaceChildren(element("tr", {}, ...headings.map((name) => element("th", {}, name))));
    let done = 0;
    for (const line of [...marks.keys()].sort((a, b) => a - b)) {
      const [from, to] = [line - 1 - context, line + context].map((i) =>
        clamp(i, done, lines.length),
      );
      table.append(...folded(done, from), ...rows(from, to));
      done = to;
    }
    table.append(...folded(done, lines.length));
  }

  function reveal(place) {
    const index = files.indexOf(fileNamed.get(place?.file));
    if (index < 0) return;
    if (index !== menu.selectedIndex || !table.rows.length) {
      menu.selectedIndex = index;
      draw();
    }
    const scroller = table.parentElement;
    const top = table.querySelector(`[data-line="${place.line}"]`)?.offsetTop ?? 0;
    if (top < scroller.scrollTop + 24 || top > scroller.scrollTop + scroller.clientHeight - 44)
      scroller.scrollTop = top - scroller.clientHeight / 2;
  }

  find("#source").hidden = !files.length;
  for (const { name } of files) menu.append(element("option", {}, name));
  menu.onchange = draw;
  choice.listeners.push((site, place) => reveal(place));
  const leaves = sites
    .filter((site) => !site.children.length)
    .sort((a, b) => b.seconds - a.seconds);
  reveal(
    [...profile.findings, ...leaves, ...sites].find(({ file }) => fileNamed.has(file)) ?? {
      file: files[0]?.name,
    },
  );
}

// The tree of sites, and the kernels' work and resources.
{
  const batch = 100; // rows that are made at a time

  /** Leaves out the columns that no row fills. */
  function drawTable(section, shown, columns, count = batch) {
    const cells = shown
      .slice(0, count)
      .map((site) => Object.values(columns).map((cell) => cell(site) || ""));
    const isUsed = (_, column) => cells.some((row) => row[column]);
    const classes = ["name left", "quiet left"];
    const row = (tag, attributes, contents) =>
      element(
        "tr",
        attributes,
        ...contents
          .map((cell, i) => element(tag, { class: classes[i] ?? "" }, cell))
          .filter(isUsed),
      );
    const table = element("table", {}, row("th", {}, Object.keys(columns)));
    cells.forEach((contents, i) =>
      table.append(row("td", { "data-site": shown[i].index }, contents)),
    );
    const more = element("button", {}, `${countText(shown.length - count)} more`);
    more.hidden = shown.length <= count;
    more.onclick = () => drawTable(section, shown, columns, 2 * count);
    find(`${section} .scroller`).replaceChildren(table, more);
    find(section).hidden = !shown.length;
    markChoice();
  }

  const nameOf = (site) => element("span", { title: site.name }, swatch(site.colour), site.label);

  function branch(site) {
    const toggle = element(
      "button",
      { class: "toggle", "aria-expanded": !site.isClosed },
      site.isClosed ? "▸" : "▾",
    );
    toggle.disabled = !site.children.length;
    toggle.onclick = () => {
      site.isClosed = !site.isClosed;
      drawSites();
    };
    return element(
      "span",
      { style: `margin-left: ${14 * Math.min(site.depth, 12)}px` },
      toggle,
      nameOf(site),
    );
  }

  function imbalance(site) {
    const time = site.device_seconds > site.host_seconds ? "device_seconds" : "host_seconds";
    const times = site.by_rank.map((rank) => rank[time]);
    const most = greatest(times, 0);
    return (
      most > 0 &&
      `${((most * times.length) / site[time]).toFixed(2)}× mean, rank ${times.indexOf(most)}`
    );
  }

  function drawSites() {
    const shown = [];
    for (const pending = [run]; pending.length; ) {
      const site = pending.pop();
      shown.push(site);
      if (!site.isClosed) for (const child of [...site.children].reverse()) pending.push(child);
    }
    drawTable("#sites", shown, {
      Site: branch,
      Line: placeText,
      Calls: (site) => countText(site.calls),
      Host: (site) => timeText(site.host_seconds),
      Device: (site) => timeText(site.totals.device_seconds),
      Share: (site) =>
        withMeter(shareText(site.working, run.working), site.working, run.working, site.colour),
      Compiling: (site) => timeText(site.totals.compile_seconds),
      Transfers: (site) => countText(site.totals.transfers),
      Bytes: (site) => amountText(site.bytes || site.totals.transferred_bytes, "B"),
      "Peak memory": (site) => amountText(site.peak_bytes, "B"),
      "Slowest rank": imbalance,
    });
  }

  drawSites();
  const kernels = sites
    .filter((site) => site.counts || site.resources)
    .sort((a, b) => b.seconds - a.seconds);
  drawTable("#kernels", kernels, {
    Kernel: nameOf,
    Line: placeText,
    "Each call": (site) => site.calls && timeText(site.device_seconds / site.calls),
    Work: ({ counts }) =>
      counts &&
      amountText(operationsOf(counts), "op").replace(/^(?=.)/, counts.is_scaled ? "~" : ""),
    Rate: (site) =>
      site.counts && amountText(operationsOf(site.counts) / site.device_seconds, "op/s"),
    Moved: ({ counts }) => amountText(counts?.bytes_moved, "B"),
    Bandwidth: (site) => amountText(site.counts?.bytes_moved / site.device_seconds, "B/s"),
    Lanes: ({ counts }) => shareText(counts?.lanes_active, counts?.lanes_issued),
    "Of its limit": ({ limit, device_seconds: seconds }) =>
      limit && withMeter(shareText(limit.seconds, seconds), limit.seconds, seconds, "kernel"),
    "Set by": ({ limit }) => limit && (limit.is_memory_bound ? "memory" : limit.arithmetic),
    Registers: ({ resources }) => countText(resources?.registers),
    Occupancy: ({ resources }) => shareText(resources?.occupancy, 1),
    Spills: ({ resources }) => amountText(resources?.spilled_bytes, "B"),
    Group: ({ resources }) => countText(resources?.group_size),
    "On chip": ({ resources }) => amountText(resources?.on_chip_bytes, "B"),
  });
}

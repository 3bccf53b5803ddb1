// Each counted kernel under the ceilings of the arithmetic that takes it longest.
{
  const svg = find("#roofline svg");
  const [left, right, top, bottom] = [68, 512, 8, 312];
  const add = (tag, attributes, ...children) =>
    svg.appendChild(filled(document.createElementNS(svg.namespaceURI, tag), attributes, children));

  const kernels = sites
    .filter(
      (site) =>
        site.limit?.operations > 0 && site.counts.bytes_moved > 0 && site.device_seconds > 0,
    )
    .sort((a, b) => b.device_seconds - a.device_seconds)
    .slice(0, 200)
    .map((site) => ({
      site,
      intensity: site.limit.operations / site.counts.bytes_moved,
      rate: site.limit.operations / site.device_seconds,
    }));

  /** A logarithmic scale over whole decades, with some of their powers as ticks. */
  function scale(values, from, to) {
    const low = Math.floor(Math.max(Math.log10(least(values, Infinity) / 1.5), -60));
    const high = Math.ceil(Math.min(Math.log10(greatest(values, 0) * 1.5), 60));
    const at = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
    const ticks = [];
    for (let power = low; power <= high; power += Math.ceil((high - low) / 8))
      ticks.push(10 ** power);
    return Object.assign(at, { low: 10 ** low, high: 10 ** high, ticks });
  }

  function drawAxes(x, y) {
    for (const tick of x.ticks) {
      add("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom });
      const anchor = x(tick) > right - 10 ? "end" : "middle";
      add(
        "text",
        { x: x(tick), y: bottom + 15, "text-anchor": anchor },
        Number(tick.toPrecision(1)),
      );
    }
    for (const tick of y.ticks) {
      add("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) });
      add(
        "text",
        { x: left - 5, y: y(tick) + 4, "text-anchor": "end" },
        amountText(tick, "op/s").replace(/\.0+/, ""),
      );
    }
    add(
      "text",
      { x: (left + right) / 2, y: bottom + 33, "text-anchor": "middle" },
      "operations for each byte moved",
    );
  }

  function drawRoof(x, y, peak, level, order) {
    const isMemory = order === 0;
    const start = Math.max(x.low, y.low / level.rate);
    const [x0, y0, ridge] = [x(start), y(start * level.rate), x(peak / level.rate)];
    const points = `${x0},${y0} ${ridge},${y(peak)} ${right},${y(peak)}`;
    if (isMemory)
      add("polygon", { class: "under", points: `${points} ${right},${bottom} ${x0},${bottom}` });
    add("polyline", { class: isMemory ? "roof" : "cache", points });
    const degrees = (Math.atan2(y(peak) - y0, ridge - x0) * 180) / Math.PI;
    // Labels of roofs that lie close go to different sides and ends.
    const along = !isMemory && order % 2 === 0 ? 140 : Math.hypot(y(peak) - y0, ridge - x0) - 16;
    const transform = `translate(${x0} ${y0}) rotate(${degrees})`;
    add(
      "text",
      { transform, x: along, y: isMemory ? 13 : -5, "text-anchor": "end" },
      `${amountText(level.rate, "B/s")} over ${amountText(level.footprint, "B")}`,
    );
  }

  /** Main memory, then the caches that the kernels fit in, where their lines would not merge. */
  function usedLevels() {
    const levels = [];
    for (const level of profile.ceilings.bandwidths.filter(({ rate }) => rate > 0).reverse()) {
      const isUsed = kernels.some(({ site }) => site.limit.bandwidth === level.rate);
      if (!levels.length || (isUsed && level.rate > 1.3 * levels.at(-1).rate)) levels.push(level);
    }
    return levels;
  }

  function draw() {
    const peaks = new Map(kernels.map(({ site }) => [site.limit.arithmetic, site.limit.peak]));
    const [peak, lowest] = [Math.max(...peaks.values()), Math.min(...peaks.values())];
    const levels = usedLevels();
    const ridges = levels.flatMap(({ rate }) => [(2 * peak) / rate, lowest / rate / 8]);
    const x = scale([...ridges, ...kernels.map((kernel) => kernel.intensity)], left, right);
    const y = scale([peak, peak / 10, ...kernels.map((kernel) => kernel.rate)], bottom, top);
    drawAxes(x, y);
    levels.forEach((level, i) => drawRoof(x, y, peak, level, i));
    let free = 0; // the height from which a label clears the one above
    for (const [arithmetic, rate] of [...peaks].sort((a, b) => b[1] - a[1])) {
      const [x1, y1] = [x(rate / levels.at(-1).rate), y(rate)];
      if (rate < peak) add("line", { class: "cache", x1, y1, x2: right, y2: y1 });
      const baseline = Math.max(free, y1 + (free ? 12 : -5));
      const text = `${arithmetic} ${amountText(rate, "op/s")}`;
      add("text", { x: right - 4, y: baseline, "text-anchor": "end" }, text);
      free = baseline + 12;
    }
    drawKernels(x, y);
  }

  function drawKernels(x, y) {
    const named = [];
    for (const { site, intensity, rate } of kernels) {
      const [cx, cy] = [x(intensity), y(rate)];
      const roof = y(site.limit.operations / site.limit.seconds);
      const reached = `${shareText(site.limit.seconds, site.device_seconds)} of its limit`;
      add("line", { class: "gap", x1: cx, x2: cx, y1: cy, y2: roof });
      const r = 4 + 4 * Math.sqrt(site.device_seconds / kernels[0].site.device_seconds);
      const dot = add("circle", { cx, cy, r, "data-site": site.index });
      dot.onmousemove = (event) =>
        showTip(event, [
          site.label,
          placeText(site),
          `${site.limit.arithmetic} at ${amountText(rate, "op/s")}, ${reached}`,
          `${intensity.toPrecision(3)} operations for each byte`,
        ]);
      dot.onmouseleave = (event) => showTip(event, null);
      if (named.some(([a, b]) => Math.abs(a - cx) < 130 && Math.abs(b - cy) < 13)) continue;
      named.push([cx, cy]);
      const side = cx > right - 150 ? -1 : 1;
      add(
        "text",
        {
          class: "name",
          x: cx + side * (r + 4),
          y: cy + 4,
          "text-anchor": side > 0 ? "start" : "end",
        },
        placeText(site) || shortened(site.label, 20),
      );
    }
  }

  find("#roofline").hidden = !kernels.length;
  if (kernels.length) draw();
}

// The spans of each track, on a canvas that zooms and pans.
{
  const gutter = 130;
  const rowHeight = 20;
  const trackGap = 8;
  const mostRows = 24; // of a track; further ones are drawn over its last
  const canvas = find("#spans");
  const scroller = canvas.parentElement;

  const spans = profile.spans
    .map(([site, track, begin, end, calls = 1, busy = end - begin], i) => ({
      site: sites[site],
      track,
      begin,
      end,
      calls,
      busy,
      row: Math.min(layout.rows[i], mostRows - 1),
    }))
    .sort((a, b) => a.begin - b.begin);
  const tracks = profile.tracks.map((track) => ({ ...track, rows: [] }));
  for (const span of spans) (tracks[span.track].rows[span.row] ??= []).push(span);
  const used = tracks.filter((track) => track.rows.length);
  used.sort((a, b) => a.rank - b.rank || a.is_device - b.is_device);
  let height = 0;
  for (const track of used) {
    track.top = height + trackGap / 2;
    height += track.rows.length * rowHeight + trackGap;
  }
  // The canvas stays as tall as the window onto the tracks, since a browser limits its size.
  canvas.style.cssText = "position: sticky; top: 0";
  const shownHeight = Math.min(height, 440);
  scroller.append(element("div", { style: `height: ${height - shownHeight}px` }));

  const first = Math.min(spans[0]?.begin ?? 0, 0);
  const whole =
    greatest(
      spans.map((span) => span.end),
      first + 1e-8,
    ) - first;
  const view = { begin: first, length: whole };
  const plotWidth = () => Math.max(canvas.clientWidth - gutter, 1);
  const timeAt = (x) => view.begin + ((x - gutter) / plotWidth()) * view.length;

  function prepared(surface, pixelsHigh) {
    surface.style.height = `${pixelsHigh}px`;
    surface.width = surface.clientWidth * devicePixelRatio;
    surface.height = pixelsHigh * devicePixelRatio;
    const pen = surface.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${getComputedStyle(surface).fontFamily}`;
    pen.textBaseline = "middle";
    return pen;
  }

  function ticks() {
    const rough = (view.length * 110) / plotWidth();
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
    const end = view.begin + view.length;
    const [size, unit] = end >= 1 ? [1, "s"] : end >= 1e-3 ? [1e-3, "ms"] : [1e-6, "µs"];
    const decimals = clamp(Math.ceil(-Math.log10(step / size) - 1e-6), 0, 12);
    return Array.from({ length: Math.floor(view.length / step) + 1 }, (_, i) => {
      const time = (Math.ceil(view.begin / step) + i) * step;
      return { time, text: `${(time / size).toFixed(decimals)} ${unit}` };
    });
  }

  function drawRow(pen, row, top, colour) {
    const width = plotWidth();
    const scale = width / view.length;
    let covered = -Infinity;
    let latest = null;
    for (const span of row) {
      const left = Math.floor(Math.max((span.begin - view.begin) * scale, 0));
      const end = Math.min((span.end - view.begin) * scale, width);
      if (left > width) break;
      const right = Math.max(Math.floor(end), left + 1);
      const isChosen = span.site === choice.site;
      // Of the many spans that may share a pixel, one is enough.
      if (end < 0 || (right <= covered && right - left < 2 && (!isChosen || span.site === latest)))
        continue;
      const size = right - left - (right - left > 3 ? 1 : 0);
      [covered, latest] = [right, span.site];
      const density = span.calls > 1 ? clamp(span.busy / (span.end - span.begin) || 1, 0, 1) : 1;
      pen.globalAlpha = (0.5 + density / 2) * (choice.site && !isChosen ? 0.45 : 1);
      pen.fillStyle = colour(span.site.colour);
      pen.fillRect(gutter + left, top, size, rowHeight - 2);
      if (size < 30) continue;
      const room = Math.floor(size / 6.2) - 1;
      const counted = `${span.site.label} ×${countText(span.calls)}`;
      const text = span.calls > 1 && counted.length <= room ? counted : span.site.label;
      pen.fillStyle = pen.globalAlpha < 0.7 ? colour("ink") : "#fff";
      pen.globalAlpha = 1;
      pen.fillText(shortened(text, room), gutter + left + 5, top + 9.5, size - 8);
    }
    pen.globalAlpha = 1;
  }

  function draw() {
    const style = getComputedStyle(canvas);
    const colours = {};
    const colour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
    const axis = prepared(find("#axis"), 18);
    const pen = prepared(canvas, shownHeight);
    axis.fillStyle = colour("quiet");
    pen.fillStyle = colour("rule");
    for (const { time, text } of ticks()) {
      const x = Math.round(gutter + ((time - view.begin) / view.length) * plotWidth());
      if (x + axis.measureText(text).width < canvas.clientWidth) axis.fillText(text, x, 9);
      pen.fillRect(x, 0, 1, shownHeight);
    }
    for (const track of used) {
      const top = track.top - scroller.scrollTop;
      if (top > shownHeight || top + track.rows.length * rowHeight < 0) continue;
      pen.fillStyle = colour("rule");
      pen.fillRect(0, top - trackGap / 2, canvas.clientWidth, 1);
      pen.fillStyle = colour("ink");
      const rank = profile.ranks > 1 ? `rank ${track.rank} · ` : "";
      pen.fillText(shortened(rank + track.name, 23), 0, top + 9.5, gutter - 8);
      track.rows.forEach((row, i) => drawRow(pen, row, top + i * rowHeight + 1, colour));
    }
    find("#shown-range").textContent =
      `${timeText(view.length)} from ${timeText(view.begin) || "the start"}`;
  }

  const limited = (length) => clamp(length, Math.max(1e-8, whole * 1e-12), whole);
  function show(begin, length = view.length) {
    view.length = limited(length);
    view.begin = clamp(begin, first, first + whole - view.length);
    draw();
  }
  function zoom(factor, fixed = view.begin + view.length / 2) {
    const length = limited(view.length / factor);
    show(fixed - ((fixed - view.begin) * length) / view.length, length);
  }
  const pan = (pixels) => show(view.begin + (pixels / plotWidth()) * view.length);

  function spanAt({ offsetX, offsetY }) {
    const y = offsetY + scroller.scrollTop;
    const track = used.findLast((candidate) => candidate.top <= y);
    const row = (offsetX >= gutter && track?.rows[Math.floor((y - track.top) / rowHeight)]) || [];
    const within = (pixels) =>
      row.findLast(
        (span) => span.begin <= timeAt(offsetX + pixels) && span.end >= timeAt(offsetX - pixels),
      );
    return within(0) ?? within(2);
  }

  const describe = ({ site, begin, end, calls, busy }) => [
    shortened(site.name || site.label, 400),
    `${site.kind} ${placeText(site)}`,
    `${timeText(end - begin) || "0 ns"} from ${timeText(begin) || "the start"}`,
    calls > 1 && `${countText(calls)} calls folded, which took ${timeText(busy)}`,
    site.bytes && `${amountText(site.bytes / site.calls, "B")} a call, on average`,
  ];

  let drag = null;
  canvas.onmousedown = ({ clientX }) => (drag = { x: clientX, travel: 0 });
  addEventListener("mousemove", (event) => {
    if (!drag) return;
    pan(drag.x - event.clientX);
    drag = { x: event.clientX, travel: drag.travel + Math.abs(drag.x - event.clientX) };
  });
  addEventListener("mouseup", (event) => {
    if (drag?.travel < 4 && event.target === canvas) choose(spanAt(event)?.site ?? null);
    drag = null;
  });
  canvas.onmousemove = (event) => {
    const span = !drag && spanAt(event);
    showTip(event, span && describe(span));
  };
  canvas.onmouseleave = (event) => showTip(event, null);
  canvas.ondblclick = (event) => {
    const span = spanAt(event);
    const length = span ? span.end - span.begin : Infinity;
    if (length < view.length / 2) show(span.begin - length / 4, length * 1.5);
    else zoom(4, timeAt(event.offsetX));
  };
  canvas.onwheel = (event) => {
    // A plain turn of the wheel scrolls the page. A pinch arrives with Ctrl.
    if (event.ctrlKey || event.metaKey)
      zoom(2 ** clamp(-event.deltaY / 50, -1, 1), timeAt(event.offsetX));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      pan(event.deltaX || event.deltaY);
    else return;
    event.preventDefault();
  };

  const zoomIn = (find("#zoom-in").onclick = () => zoom(2));
  const zoomOut = (find("#zoom-out").onclick = () => zoom(0.5));
  const fit = (find("#zoom-fit").onclick = () => show(first, whole));
  const keys = new Map([
    ["+", zoomIn],
    ["=", zoomIn],
    ["-", zoomOut],
    ["0", fit],
    ["ArrowLeft", () => pan(-100)],
    ["ArrowRight", () => pan(100)],
    ["Escape", () => choose(null)],
  ]);
  canvas.onkeydown = (event) => event.ctrlKey || event.metaKey || keys.get(event.key)?.();

  for (const kind of new Set(spans.map((span) => span.site.kind)))
    find(".legend").append(element("span", {}, swatch(kind), kind));
  find("#timeline").hidden = !spans.length;
  scroller.onscroll = draw;
  matchMedia("(prefers-color-scheme: dark)").onchange = draw;
  new ResizeObserver(draw).observe(canvas);
  choice.listeners.push(draw);
  draw();
}

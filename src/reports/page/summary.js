// The heading, the findings and the notes.
{
  document.title = `${profile.command} · Treadle profile`;
  find("#command").append(profile.command);
  const ranks = profile.ranks > 1 ? `${profile.ranks} ranks, whose times are summed` : "";
  find("#device").append([profile.device, ranks].filter(Boolean).join(" · "));

  const totals = {
    "Whole run": timeText(run.host_seconds),
    "On the device": timeText(run.totals.device_seconds),
    Compiling: timeText(run.totals.compile_seconds),
    Launches: countText(sites.reduce((n, site) => n + (site.kind === "kernel" && site.calls), 0)),
    Transferred: amountText(run.totals.transferred_bytes, "B"),
    "Peak memory": amountText(
      greatest(
        sites.map((site) => site.peak_bytes),
        0,
      ),
      "B",
    ),
  };
  for (const [name, text] of Object.entries(totals).filter(([, text]) => text))
    find("#totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, text)));

  find("#findings").hidden = !profile.findings.length;
  profile.findings.forEach((finding, index) => {
    const share = shareText(finding.gain_seconds, run.working);
    const gain = share
      ? [element("b", {}, timeText(finding.gain_seconds)), `likely gain, ${share}`]
      : [];
    find("#findings ol").append(
      element(
        "li",
        { "data-site": finding.site, "data-finding": index },
        element("div", { class: "gain" }, ...gain),
        element(
          "div",
          {},
          element("b", {}, `${finding.kind} in ${sites[finding.site].label}`),
          element("span", { class: "quiet" }, placeText(finding)),
          element("div", {}, ...prose(finding.text)),
        ),
      ),
    );
  });

  find("#notes").hidden = !profile.notes.length;
  for (const note of profile.notes) find("#notes ul").append(element("li", {}, ...prose(note)));
}

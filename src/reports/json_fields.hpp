// The keys of a saved profile, listed once for the writer and the reader.
#pragma once

#include <concepts>

#include "profile/profile.hpp"

namespace treadle::reports {

constexpr const char* format_name = "treadle-profile";
constexpr int format_version = 1;

/// Marks a key that the reader demands.
constexpr bool required = true;

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void fields(Is<profile::Place> auto& place, auto& field) {
  field("file", place.file);
  field("line", place.line);
}

void fields(Is<profile::Times> auto& times, auto& field) {
  field("host_seconds", times.host, required);
  field("device_seconds", times.device, required);
}

void fields(Is<profile::Resources> auto& resources, auto& field) {
  field("registers", resources.registers);
  field("spilled_bytes", resources.spilled_bytes);
  field("on_chip_bytes", resources.on_chip_bytes);
  field("group_size", resources.group_size);
  field("occupancy", resources.occupancy);
}

void fields(Is<profile::Work> auto& work, auto& field) {
  field("f32", work.f32);
  field("f64", work.f64);
  field("integer", work.integer);
  field("bytes_accessed", work.bytes_accessed);
  field("strided_bytes", work.strided_bytes);
  field("atomics", work.atomics);
  field("lanes_active", work.lanes_active);
  field("lanes_issued", work.lanes_issued);
}

void fields(Is<profile::LineWork> auto& line, auto& field) {
  fields(line.place, field);
  fields(line.work, field);
}

void fields(Is<profile::Counts> auto& counts, auto& field) {
  field("launches", counts.launches);
  field("is_scaled", counts.is_scaled);
  fields(counts.work, field);
  field("bytes_moved", counts.bytes_moved);
  field("atomic_targets", counts.atomic_targets);
  field("lines", counts.lines);
}

void fields(Is<profile::Site> auto& site, auto& field) {
  field("name", site.name, required);
  field("kind", site.kind, required);
  field("parent", site.parent, required);
  fields(site.place, field);
  field("calls", site.calls, required);
  fields(site.times, field);
  field("bytes", site.bytes);
  field("peak_bytes", site.peak_bytes);
  field("iterations", site.iterations);
  field("by_rank", site.by_rank);
  field("resources", site.resources);
  field("counts", site.counts);
}

void fields(Is<profile::Track> auto& track, auto& field) {
  field("name", track.name, required);
  field("rank", track.rank);
  field("is_device", track.is_device);
}

void fields(Is<profile::Ceilings::Bandwidth> auto& bandwidth, auto& field) {
  field("footprint", bandwidth.footprint, required);
  field("rate", bandwidth.rate, required);
}

void fields(Is<profile::Ceilings> auto& ceilings, auto& field) {
  field("f32", ceilings.f32);
  field("f64", ceilings.f64);
  field("integer", ceilings.integer);
  field("launches", ceilings.launches);
  field("bandwidths", ceilings.bandwidths);
}

void fields(Is<profile::Finding> auto& finding, auto& field) {
  field("kind", finding.kind, required);
  field("site", finding.site, required);
  fields(finding.place, field);
  field("text", finding.text, required);
  field("gain_seconds", finding.gain);
}

void fields(Is<profile::Profile> auto& profile, auto& field) {
  field("command", profile.command);
  field("device", profile.device);
  field("ranks", profile.ranks);
  field("sites", profile.sites, required);
  field("findings", profile.findings);
  field("ceilings", profile.ceilings);
  field("notes", profile.notes);
  field("tracks", profile.tracks);
  field("spans", profile.spans);
  field("sources", profile.sources);
}

}  // namespace treadle::reports

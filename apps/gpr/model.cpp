#include "gpr/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/numbers.hpp"
#include "gpr/input.hpp"
#include "treadle/error.hpp"

namespace treadle::gpr {
namespace {

constexpr std::size_t most_materials = 60;
constexpr std::size_t most_receivers = 10'000;

/// Commands that do not change the traces, or only how gprMax's own borders work.
constexpr std::array<std::string_view, 8> idle_commands{
    "geometry_view", "geometry_objects_write", "snapshot", "messages", "num_threads", "output_dir",
    "pml_cfs",       "pml_formulation"};

/// The commands may come in any order, so each step reads those of one kind.
class ModelReader {
 public:
  ModelReader(std::string_view text, const std::string& origin)
      : commands_(commands_in(text, origin)) {
    model_.origin = origin;
  }

  Model read() {
    read_grid();
    read_time();
    if (const InputLine* title = single("title"))
      model_.title = fmt::format("{}", fmt::join(title->words, " "));
    read_materials();
    for (const InputLine* solid : named({"box", "sphere", "cylinder"})) read_solid(*solid);
    read_sources();
    read_receivers();
    for (const InputLine& command : commands_) {
      if (asked_.contains(command.name)) continue;
      if (std::ranges::count(idle_commands, command.name) == 0)
        command.fail(fmt::format("this command is not supported; those that are: {}",
                                 fmt::join(asked_, ", ")));
      model_.notes.push_back(
          fmt::format("{}:{}: #{} is passed over", model_.origin, command.line, command.name));
    }
    if (model_.sources.empty())
      throw Error(model_.origin + ": there is no #hertzian_dipole or #magnetic_dipole");
    if (model_.channels.empty()) throw Error(model_.origin + ": there is no #rx or #rx_array");
    return std::move(model_);
  }

 private:
  std::vector<const InputLine*> named(const std::set<std::string>& names) {
    asked_.insert(names.begin(), names.end());
    std::vector<const InputLine*> found;
    for (const InputLine& command : commands_) {
      if (names.contains(command.name)) found.push_back(&command);
    }
    return found;
  }

  const InputLine* single(const std::string& name) {
    const std::vector<const InputLine*> found = named({name});
    if (found.size() > 1) found[1]->fail(fmt::format("it is also on line {}", found[0]->line));
    return found.empty() ? nullptr : found[0];
  }

  const InputLine& required(const std::string& name) {
    if (const InputLine* command = single(name)) return *command;
    throw Error(
        fmt::format("{}: there is no #{}, which a gprMax model needs", model_.origin, name));
  }

  static Triple triple(const InputLine& command, std::size_t first, double least = -1e6) {
    return {command.number(first, "x", least, 1e6), command.number(first + 1, "y", least, 1e6),
            command.number(first + 2, "z", least, 1e6)};
  }

  /// To whole cells, with halves going toward zero.
  Triple rounded(Triple point) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double cells = std::ceil(std::abs(point[axis]) / model_.cell[axis] - 0.5);
      point[axis] = std::copysign(cells, point[axis]) * model_.cell[axis];
    }
    return point;
  }

  Triple inside(const InputLine& command, std::size_t first) const {
    const Triple point = rounded(triple(command, first));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (point[axis] >= 0 && point[axis] <= model_.size[axis]) continue;
      command.fail(fmt::format("{} = {} is outside the domain, from 0 to {:g}", "xyz"[axis],
                               command.words[first + axis], model_.size[axis]));
    }
    return point;
  }

  void read_grid() {
    for (const InputLine* script : named({"python"}))
      script->fail(
          "Python is not run; `gprMax --write-processed` writes the commands that it makes");
    asked_.clear();
    const InputLine& domain = required("domain");
    const InputLine& cell = required("dx_dy_dz");
    domain.require_words({3}, "x y z");
    cell.require_words({3}, "dx dy dz");
    model_.cell = triple(cell, 0, 1e-9);
    model_.size = rounded(triple(domain, 0, 1e-9));
    if (std::ranges::count(model_.size, 0) > 0) domain.fail("a side is shorter than a cell");
    if (model_.is_flat(0) + model_.is_flat(1) + model_.is_flat(2) > 1)
      domain.fail("only one side may be a single cell");

    const InputLine* borders = single("pml_cells");
    if (borders) borders->require_words({1, 6}, "cells, or x0 y0 z0 xmax ymax zmax");
    for (std::size_t side = 0; side < 6; ++side) {
      if (model_.is_flat(side % 3)) continue;
      model_.borders[side] =
          borders
              ? std::llround(borders->number(side % borders->words.size(), "a thickness", 0, 100))
              : 10;
      if (borders && model_.borders[side] < 4)
        borders->fail(
            "a border needs 4 cells or more, since waves that it does not absorb wrap around");
      if (side < 3) continue;
      const std::size_t axis = side - 3;
      if ((model_.borders[axis] + model_.borders[side] + 0.5) * model_.cell[axis] >
          model_.size[axis])
        domain.fail(fmt::format("the absorbing borders of {} and {} cells fill it in {}",
                                model_.borders[axis], model_.borders[side], "xyz"[axis]));
    }
  }

  void read_time() {
    if (const InputLine* factor = single("time_step_stability_factor")) {
      factor->require_words({1}, "factor");
      model_.stability_factor = factor->number(0, "the factor", 1e-3);
      if (model_.stability_factor > 1) factor->fail("a factor over 1 makes the time step unstable");
    }
    const InputLine& window = required("time_window");
    window.require_words({1}, "seconds, or iterations");
    model_.time_window = window.number(0, "the window", 1e-30);
    if (window.words[0].find_first_not_of("+0123456789") != std::string::npos) return;
    double inverse_squares = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      inverse_squares += model_.is_flat(axis) ? 0 : std::pow(model_.cell[axis], -2);
    const double own_step = model_.stability_factor / (light_speed * std::sqrt(inverse_squares));
    model_.time_window = (model_.time_window - 1) * own_step;
  }

  void read_materials() {
    defined_ = {{"free_space", {"free_space"}}, {"pec", {"pec", 1, HUGE_VAL}}};
    model_.materials = {defined_["free_space"]};
    for (const InputLine* command : named({"material"})) {
      command->require_words({5}, "permittivity conductivity permeability magnetic_loss name");
      const Material material{command->words[4], command->number(0, "the permittivity", 1, 1e9),
                              command->number(1, "the conductivity", 0, HUGE_VAL),
                              command->number(2, "the permeability", 1, 1e9),
                              command->number(3, "the magnetic loss", 0)};
      if (!defined_.emplace(material.name, material).second)
        command->fail(formats::quote(material.name) + " is defined already");
    }
  }

  std::int32_t use_material(const InputLine& command, const std::string& name) {
    std::vector<Material>& used = model_.materials;
    const auto index = std::ranges::find(used, name, &Material::name) - used.begin();
    if (index < std::ssize(used)) return static_cast<std::int32_t>(index);
    if (!defined_.contains(name))
      command.fail("there is no #material called " + formats::quote(name));
    if (used.size() == most_materials)
      command.fail(fmt::format("over {} materials are in use", most_materials));
    used.push_back(defined_[name]);
    return static_cast<std::int32_t>(index);
  }

  void read_solid(const InputLine& command) {
    Solid solid;
    std::size_t numbers = 6;
    if (command.name == "box") {
      command.require_words({7, 8}, "x1 y1 z1 x2 y2 z2 material [y|n]");
      solid = {Solid::Kind::box, inside(command, 0), inside(command, 3)};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (solid.a[axis] >= solid.b[axis])
          command.fail(fmt::format("in {}, the second corner is not a cell or more above the first",
                                   "xyz"[axis]));
      }
    } else if (command.name == "sphere") {
      command.require_words({5, 6}, "x y z radius material [y|n]");
      numbers = 4;
      solid = {Solid::Kind::sphere, rounded(triple(command, 0))};
    } else {
      command.require_words({8, 9}, "x1 y1 z1 x2 y2 z2 radius material [y|n]");
      numbers = 7;
      solid = {Solid::Kind::cylinder, rounded(triple(command, 0)), rounded(triple(command, 3))};
      if (solid.a == solid.b) command.fail("its two ends are in one place");
    }
    if (solid.kind != Solid::Kind::box)
      solid.radius = command.number(numbers - 1, "the radius", 1e-9, 1e6);
    solid.material = use_material(command, command.words[numbers]);
    const std::string smoothing = formats::lower_case(command.words.back());
    if (command.words.size() > numbers + 1 && smoothing != "y" && smoothing != "n")
      command.fail("the word after the material is neither `y` nor `n`");
    solid.line = command.line;
    model_.solids.push_back(solid);
  }

  Triple steps(const std::string& name) {
    const InputLine* command = single(name);
    if (!command) return {};
    command->require_words({3}, "dx dy dz");
    return rounded(triple(*command, 0));
  }

  Antenna antenna(const InputLine& command, std::size_t component, Triple corner,
                  const Triple& step) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if ((axis == component % 3) == (component < 3)) corner[axis] += model_.cell[axis] / 2;
    }
    return {command.line, component, corner, step};
  }

  void read_sources() {
    std::map<std::string, Waveform> waveforms;
    for (const InputLine* command : named({"waveform"})) {
      command->require_words({4}, "type amplitude frequency name");
      Waveform waveform{nullptr, command->number(1, "the amplitude"),
                        command->number(2, "the frequency", 1, 1e15)};
      try {
        waveform.pulse = &pulse_named(command->words[0]);
      } catch (const Error& cause) {
        command->fail(cause.what());
      }
      if (!waveforms.emplace(command->words[3], waveform).second)
        command->fail(formats::quote(command->words[3]) + " is defined already");
    }
    const Triple step = steps("src_steps");
    for (const InputLine* command : named({"hertzian_dipole", "magnetic_dipole"})) {
      command->require_words({5, 7}, "x|y|z x y z waveform [start stop]");
      const std::string polarisation = formats::lower_case(command->words[0]);
      if (polarisation != "x" && polarisation != "y" && polarisation != "z")
        command->fail("the polarisation is not x, y or z");
      const std::size_t component =
          polarisation[0] - 'x' + (command->name == "magnetic_dipole" ? 3 : 0);
      if (!waveforms.contains(command->words[4]))
        command->fail("there is no #waveform called " + formats::quote(command->words[4]));
      Source source{antenna(*command, component, inside(*command, 1), step),
                    waveforms[command->words[4]], 0, HUGE_VAL};
      if (command->words.size() == 7) {
        source.start = command->number(5, "the start", 0);
        source.stop = command->number(6, "the stop", source.start);
      }
      model_.sources.push_back(source);
    }
  }

  void add_receiver(const InputLine& command, const Triple& corner, const Triple& step) {
    if (++receivers_ > most_receivers)
      command.fail(fmt::format("there are over {} receivers", most_receivers));
    const bool is_named = command.name == "rx" && command.words.size() > 3;
    const std::string name = is_named ? command.words[3] : fmt::format("rx{}", receivers_);
    std::vector<std::string> outputs(component_names.begin(), component_names.end());
    if (is_named && command.words.size() > 4)
      outputs.assign(command.words.begin() + 4, command.words.end());
    for (const std::string& output : outputs) {
      const std::size_t component =
          std::ranges::find(component_names, formats::lower_case(output), formats::lower_case) -
          component_names.begin();
      if (component == component_names.size())
        command.fail(fmt::format("{} is none of {}", formats::quote(output),
                                 fmt::join(component_names, ", ")));
      model_.channels.push_back({fmt::format("{} {}", name, component_names[component]),
                                 antenna(command, component, corner, step)});
    }
  }

  void read_receivers() {
    const Triple step = steps("rx_steps");
    for (const InputLine* command : named({"rx"})) {
      if (command->words.size() < 3) command->require_words({3}, "x y z [name components]");
      add_receiver(*command, inside(*command, 0), step);
    }
    for (const InputLine* command : named({"rx_array"})) {
      command->require_words({9}, "x1 y1 z1 x2 y2 z2 dx dy dz");
      const Triple first = inside(*command, 0);
      Triple end = inside(*command, 3);
      Triple pitch = rounded(triple(*command, 6, 0));
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (end[axis] < first[axis]) command->fail("the second corner is below the first");
        end[axis] += model_.cell[axis] / 2;
        pitch[axis] = std::max(pitch[axis], model_.cell[axis]);
      }
      for (Triple at = first; at[0] < end[0]; at[0] += pitch[0]) {
        for (at[1] = first[1]; at[1] < end[1]; at[1] += pitch[1]) {
          for (at[2] = first[2]; at[2] < end[2]; at[2] += pitch[2])
            add_receiver(*command, at, step);
        }
      }
    }
  }

  std::vector<InputLine> commands_;
  std::set<std::string> asked_;
  std::map<std::string, Material> defined_;
  std::size_t receivers_ = 0;
  Model model_;
};

}  // namespace

Model read_model(std::string_view text, const std::string& origin) {
  return ModelReader(text, origin).read();
}

}  // namespace treadle::gpr

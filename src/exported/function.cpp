#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "exported/kinds.hpp"
#include "exported/manifest.hpp"
#include "runtime/executable.hpp"
#include "treadle/exported.hpp"

namespace treadle::exported {

struct Instance {
  const TreadleCode* code;
  Manifest manifest;
  std::optional<runtime::Executable> executable;

  void load(const std::shared_ptr<runtime::Device>& device) {
    executable.emplace(device, code->host, manifest.messages, [this](Variant variant) {
      const auto place = static_cast<std::size_t>(variant);
      runtime::KernelSource source{.kernels = manifest.kernels[place]};
      if (code->prelude != nullptr) {
        source.text = std::string(code->prelude) + code->sources[place];
      } else {
        source.compiled = {code->kernels[place], source.kernels.size()};
      }
      return source;
    });
  }
};

namespace {

std::string listed(const std::map<std::string, std::string>& constants) {
  std::vector<std::string> all;
  for (const auto& [name, value] : constants) all.push_back(name + "=" + value);
  return fmt::format("`{}`", fmt::join(all, ", "));
}

std::vector<const TreadleCode*> labelled(const TreadleCode* table, const std::string& label) {
  std::vector<const TreadleCode*> found;
  for (; table->label != nullptr; ++table) {
    if (label == table->label) found.push_back(table);
  }
  if (found.empty()) throw Error(fmt::format("the export has no `{}`", label));
  return found;
}

/// Makes the arguments of a call from their leaves, and puts the `inout` arrays back whatever
/// happens. These are moved, since the call would copy an array that has another owner.
class Assembly {
 public:
  Assembly(const runtime::Interface& interface, const std::vector<Function::Argument>& leaves)
      : interface_(interface), leaves_(leaves) {
    for (auto leaf = leaves.begin(); leaf != leaves.end(); ++leaf) {
      if (leaf->index() == 0) continue;
      const auto is_same = [&](const auto& other) {
        return other.index() == 1 && std::get<1>(other) == std::get<1>(*leaf);
      };
      if (std::any_of(leaves.begin(), leaf, is_same))
        throw Error("one array is passed twice as `inout`");
    }
    std::size_t next = 0;
    for (const auto& parameter : interface.parameters)
      arguments.emplace(parameter.name, take(parameter.type, next));
  }
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;
  ~Assembly() {
    std::size_t next = 0;
    for (const auto& parameter : interface_.parameters) give_back(arguments[parameter.name], next);
  }

  Arguments arguments;

 private:
  Value take(const Type& type, std::size_t& next) {
    if (type.kind != Type::Kind::record) {
      const Function::Argument& leaf = leaves_[next++];
      return leaf.index() == 0 ? Value(std::get<0>(leaf)) : std::exchange(*std::get<1>(leaf), {});
    }
    std::vector<Value> fields;
    for (const Type& field : type.fields) fields.push_back(take(field, next));
    return Value::record(type.field_names, std::move(fields));
  }

  void give_back(Value& value, std::size_t& next) {
    for (Value& field : value.fields()) give_back(field, next);
    if (value.is_record()) return;
    if (Value* const* home = std::get_if<1>(&leaves_[next++])) **home = std::move(value);
  }

  const runtime::Interface& interface_;
  const std::vector<Function::Argument>& leaves_;
};

void flatten(const Value& value, bool with_arrays, std::vector<Value>& leaves) {
  for (const Value& field : value.fields()) flatten(field, with_arrays, leaves);
  if (!value.is_record() && (with_arrays || value.shape().empty())) leaves.push_back(value);
}

}  // namespace

struct Function::State {
  Instance& instance_for(const Arguments& arguments, const Device& opened) {
    const std::shared_ptr<runtime::Device>& device = opened.backend();
    const std::scoped_lock lock(mutex);
    std::vector<Instance>& instances = by_device[device.get()];
    for (Code table = code; instances.empty(); ++table) {
      if (*table == nullptr) throw Error("the export has no code for " + device->name);
      if (read_manifest((*table)->manifest).kind != kind_of(device->target)) continue;
      for (const TreadleCode* each : labelled(*table, label))
        instances.push_back({each, read_manifest(each->manifest)});
    }
    std::map<std::string, std::string> wanted = instances[0].manifest.constants;
    for (auto& [parameter, text] : wanted) text = constant_text(arguments.at(parameter));
    std::vector<std::string> known;
    Instance* nearest = nullptr;
    int least = std::numeric_limits<int>::max();
    for (Instance& instance : instances) {
      const Manifest& manifest = instance.manifest;
      const bool is_tuned = !manifest.tuned_device.empty();
      if (is_tuned && manifest.tuned_device != runtime::tuning_name(opened)) continue;
      if (manifest.constants != wanted) {
        if (!is_tuned) known.push_back(listed(manifest.constants));
        continue;
      }
      const std::optional<int> gap =
          is_tuned ? runtime::classes_apart(manifest.tuned_sizes,
                                            runtime::sizes_of(manifest.interface, arguments))
                   : std::numeric_limits<int>::max();
      if (!gap || *gap > least) continue;
      least = *gap;
      nearest = &instance;
    }
    if (nearest != nullptr) {
      if (!nearest->executable) nearest->load(device);
      return *nearest;
    }
    throw Error(fmt::format("`{}` was exported for {}, but not for {}; add that with --instance",
                            label, fmt::join(known, " and "), listed(wanted)));
  }

  Code code;
  std::string label;
  runtime::Interface interface;  ///< of any one instance: the others differ at most in extents
  std::vector<Leaf> leaves;
  std::mutex mutex;
  std::map<const runtime::Device*, std::vector<Instance>> by_device;
};

Function::Function(Code code, const std::string& label)
    : state_(new State{code, label, read_manifest(labelled(*code, label)[0]->manifest).interface}) {
  for (const auto& parameter : state_->interface.parameters) {
    for (const Type& type : runtime::number_types(parameter.type))
      state_->leaves.push_back({type, parameter.is_inout});
  }
}

const std::vector<Leaf>& Function::leaves() const { return state_->leaves; }

const runtime::Interface& Function::interface() const { return state_->interface; }

Value Function::call(Arguments& arguments, const Device& device, const CallOptions& options) const {
  if (!device.backend()) throw Error("an export has no code for the reference interpreter");
  if (device.is_several()) throw Error("an export runs on one device: load its source instead");
  Instance& instance = state_->instance_for(arguments, device);
  return runtime::call_through(
      instance.manifest.interface, arguments, device, [&](const Slots& slots) {
        return instance.executable->call(slots, runtime::completed(options, device));
      });
}

std::vector<Value> Function::call(const std::vector<Argument>& leaves, const Device& device,
                                  const CallOptions& options) const {
  Assembly assembly(state_->interface, leaves);
  std::vector<Value> results;
  flatten(call(assembly.arguments, device, options), true, results);
  for (const auto& parameter : state_->interface.parameters) {
    if (parameter.is_inout) flatten(assembly.arguments[parameter.name], false, results);
  }
  return results;
}

}  // namespace treadle::exported

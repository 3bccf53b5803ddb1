#include "editing/names.hpp"

#include <algorithm>

namespace treadle::editing {
namespace {

using check::Module;
using syntax::Declaration;
using syntax::Kind;
using syntax::Node;

/// The name that `node` ends with. Its own span may hold a module or parentheses too.
Location last_word(const Node& node) {
  Location word = node.where;
  word.begin += static_cast<std::uint32_t>(node.where.text().rfind(node.text));
  word.end = word.begin + static_cast<std::uint32_t>(node.text.size());
  return word;
}

Location label_of(const Node& node) {
  Location word = node.where;
  word.end = word.begin + static_cast<std::uint32_t>(node.text.size());
  return word;
}

class Finder {
 public:
  Finder(check::Modules& modules, const Module& module, std::uint32_t offset)
      : modules_(modules), module_(module), offset_(offset) {}

  std::optional<Target> find() {
    for (const Declaration& each : module_.declarations) {
      locals_.clear();
      if (each.kind == Declaration::Kind::import) {
        offer({each.where, {&module_.imports.at(each.name)->source, 0, 0, 1}});
      } else if (each.kind != Declaration::Kind::test) {
        offer({each.where, each.where, &each});
      }
      for (const syntax::Parameter& parameter : each.parameters) {
        declare_sizes(parameter.type);
        visit(parameter.type);
        visit(parameter.default_value);
        declare(parameter.name);
      }
      for (const Node* part : {&each.type, &each.body, &each.condition}) visit(*part);
    }
    return found_;
  }

 private:
  void offer(const Target& target) {
    if (!found_ && target.use.begin <= offset_ && offset_ <= target.use.end) found_ = target;
  }

  const Location* local(std::string_view name) const {
    const auto found = std::find_if(locals_.rbegin(), locals_.rend(),
                                    [&](const Location& each) { return each.text() == name; });
    return found == locals_.rend() ? nullptr : &*found;
  }

  void declare(const Location& name) {
    locals_.push_back(name);
    offer({name, name});
  }

  void declare(const Node& pattern) {
    if (pattern.kind == Kind::name) declare(pattern.where);
    for (const Node& part : pattern.children) declare(part);
  }

  void declare_sizes(const Node& type) {
    for (const Node& part : type.children) {
      const bool is_size = type.kind == Kind::array_type && part.kind == Kind::name;
      if (is_size && local(part.text) == nullptr && module_.find(part.text) == nullptr)
        declare(part);
      declare_sizes(part);
    }
  }

  void global(const Location& use, const Module* module) {
    const Declaration* found = module == nullptr ? nullptr : module->find(std::string(use.text()));
    if (found != nullptr && (module == &module_ || found->is_public))
      offer({use, found->where, found});
  }

  void name(const Location& use) {
    if (const Location* declaration = local(use.text())) return offer({use, *declaration});
    if (use.begin > offset_ || offset_ > use.end) return;
    for (const Module* module : {&module_, modules_.library("core"), modules_.library("math32")})
      global(use, module);
  }

  /// Without types, a field is found if only one struct in reach has that name for one.
  void field(const Location& use) {
    std::vector<const Module*> reach{&module_};
    for (const auto& entry : module_.imports) reach.push_back(entry.second);
    std::vector<Location> fields;
    for (const Module* module : reach) {
      for (const Declaration& each : module->declarations) {
        for (const syntax::Parameter& part : each.parameters) {
          if (each.kind == Declaration::Kind::structure && part.name.text == use.text())
            fields.push_back(part.name.where);
        }
      }
    }
    if (fields.size() == 1) offer({use, fields[0]});
  }

  void qualified(const Node& node) {
    const auto imported = module_.imports.find(node[0].text);
    if (imported != module_.imports.end() && node[0].children.empty())
      global(last_word(node), imported->second);
    if (node.where.begin <= offset_ && offset_ <= node.where.end) field(last_word(node));
    visit(node[0]);
  }

  void visit(const Node& node) {
    const std::size_t known = locals_.size();
    switch (node.kind) {
      case Kind::name:
      case Kind::named_type:
      case Kind::member: return node.children.empty() ? name(last_word(node)) : qualified(node);
      case Kind::binding:
        visit(node[1]);
        visit(node[2]);
        return declare(node[0]);
      case Kind::range:
        for (std::size_t i = 1; i < node.children.size(); ++i) visit(node[i]);
        return declare(node[0]);
      default: break;
    }
    for (const Node& child : node.children) {
      visit(child);
      if (child.kind != Kind::labelled) continue;
      if (node.kind == Kind::lambda) declare(label_of(child));
      if (node.kind == Kind::record) field(label_of(child));
    }
    locals_.resize(known);
  }

  check::Modules& modules_;
  const Module& module_;
  std::uint32_t offset_;
  std::vector<Location> locals_;
  std::optional<Target> found_;
};

}  // namespace

std::optional<Target> find_declaration(check::Modules& modules, const Module& module,
                                       std::uint32_t offset) {
  return Finder(modules, module, offset).find();
}

}  // namespace treadle::editing

#include "export/names.hpp"

#include "exported/manifest.hpp"

namespace treadle::exporting {

std::string decimal_literal(const Value& value, const std::string& infinity,
                            const std::string& nan) {
  if (value.is_record() || !value.type().is_scalar()) return {};
  std::string text = exported::constant_text(value);
  if (!is_float(value.scalar())) return text;
  if (text.ends_with("nan")) return nan;
  if (text.ends_with("inf")) return (text[0] == '-' ? "-" : "") + infinity;
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") +
         (value.scalar() == Scalar::f32 ? "f" : "");
}

std::string field_role(const Type& record, const std::string& role, const std::string& field) {
  return record_name(record.element(), role) + "_" + field;
}

std::string record_name(const Type& record, const std::string& role) {
  std::string name = record.name.empty() ? role : record.name.substr(record.name.find('.') + 1);
  if (record.is_array()) name += "Array";
  return record.shape.size() > 1 ? name + std::to_string(record.shape.size()) : name;
}

std::vector<std::pair<Type, std::string>> leaves_of(
    const Type& type, const std::string& object,
    const std::function<std::string(const Type&, std::size_t)>& member) {
  if (type.kind != Type::Kind::record) return {{type, object}};
  std::vector<std::pair<Type, std::string>> all;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    std::ranges::copy(
        leaves_of(runtime::field_type(type, i), object + "." + member(type, i), member),
        std::back_inserter(all));
  }
  return all;
}

}  // namespace treadle::exporting

#include "event_text.h"

#include <flatbuffers/minireflect.h>
#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <iterator>
#include <stdexcept>
#include <vector>

namespace mobmind::sample {

namespace {

using flatbuffers::Table;
using flatbuffers::TypeCode;
using flatbuffers::TypeTable;

enum class Style { json, readable };

template <class Value>
void write_plain(std::string& out, Value value) {
  fmt::format_to(std::back_inserter(out), "{}", value);
}

const TypeTable* type_of(const TypeTable& owner, TypeCode code) {
  return code.sequence_ref >= 0 ? owner.type_refs[code.sequence_ref]() : nullptr;
}

const TypeTable& body_type_of(const wire::Event& event) {
  const TypeTable& kinds = *wire::EventBodyTypeTable();
  return *type_of(kinds, kinds.type_codes[static_cast<std::size_t>(event.body_type())]);
}

// This writes the types that events use. A null `at` is an absent field, whose value is zero or
// empty.
class Writer {
 public:
  Writer(std::string& out, Style style) : out_(out), is_json_(style == Style::json) {}

  void write_fields(const TypeTable& type, const Table& table, bool skip_absent) {
    for (std::size_t i = 0; i < type.num_elems; ++i) {
      const auto index = static_cast<flatbuffers::voffset_t>(i);
      const std::uint8_t* at = table.GetAddressOf(flatbuffers::FieldIndexToOffset(index));
      if (at == nullptr && skip_absent) continue;
      write_key(type.names[i]);
      const TypeCode code = type.type_codes[i];
      code.is_repeating != 0 ? write_list(code, type_of(type, code), at)
                             : write_value(code, type_of(type, code), at);
    }
  }

  // A list has a line for each entry.
  void write_outline(const TypeTable& type, const Table& table) {
    for (std::size_t i = 0; i < type.num_elems; ++i) {
      const auto index = static_cast<flatbuffers::voffset_t>(i);
      const std::uint8_t* at = table.GetAddressOf(flatbuffers::FieldIndexToOffset(index));
      const TypeCode code = type.type_codes[i];
      out_ += fmt::format("{}:", type.names[i]);
      const auto* list =
          code.is_repeating != 0 ? follow<flatbuffers::Vector<std::uint8_t>>(at) : nullptr;
      if (code.is_repeating == 0) {
        out_ += ' ';
        write_value(code, type_of(type, code), at);
      }
      for (std::size_t entry = 0; list != nullptr && entry < list->size(); ++entry) {
        out_ += "\n  ";
        write_value(code, type_of(type, code),
                    list->Data() + entry * stride_of(code, type_of(type, code)));
      }
      out_ += '\n';
    }
  }

  void write_key(std::string_view key) {
    if (out_.back() != '{') out_ += is_json_ ? ',' : ' ';
    if (is_json_) out_ += '"';
    out_ += key;
    out_ += is_json_ ? "\":" : "=";
  }

  // JavaScript's numbers end at 2^53.
  void write_id(std::uint64_t id) {
    is_json_&& id >= std::uint64_t{1} << 53U ? write_text(std::to_string(id))
                                             : write_plain(out_, id);
  }

  void write_enum(const TypeTable& type, std::uint8_t value) {
    if (value >= type.num_elems) return write_plain(out_, value);
    std::string_view name = type.names[value];
    if (name.ends_with('_')) name.remove_suffix(1);
    is_json_ ? write_text(name) : write_plain(out_, name);
  }

 private:
  static std::size_t stride_of(TypeCode code, const TypeTable* type) {
    return flatbuffers::InlineSize(static_cast<flatbuffers::ElementaryType>(code.base_type), type);
  }

  template <class Scalar>
  static Scalar read(const std::uint8_t* at) {
    Scalar value{};
    if (at != nullptr) std::memcpy(&value, at, sizeof value);
    return flatbuffers::EndianScalar(value);
  }

  template <class Target>
  static const Target* follow(const std::uint8_t* at) {
    if (at == nullptr) return nullptr;
    return reinterpret_cast<const Target*>(at + read<flatbuffers::uoffset_t>(at));
  }

  void write_value(TypeCode code, const TypeTable* type, const std::uint8_t* at) {
    switch (code.base_type) {
      case flatbuffers::ET_BOOL:
        return write_plain(out_, read<std::uint8_t>(at) != 0);
      case flatbuffers::ET_UCHAR:
        if (type != nullptr) return write_enum(*type, read<std::uint8_t>(at));
        return write_plain(out_, read<std::uint8_t>(at));
      case flatbuffers::ET_SHORT:
        return write_plain(out_, read<std::int16_t>(at));
      case flatbuffers::ET_USHORT:
        return write_plain(out_, read<std::uint16_t>(at));
      case flatbuffers::ET_INT:
        return write_plain(out_, read<std::int32_t>(at));
      case flatbuffers::ET_UINT:
        return write_plain(out_, read<std::uint32_t>(at));
      case flatbuffers::ET_ULONG:
        return write_id(read<std::uint64_t>(at));
      case flatbuffers::ET_FLOAT:
        return write_real(read<float>(at));
      case flatbuffers::ET_STRING:
        return write_text(client::text_of(follow<flatbuffers::String>(at)));
      case flatbuffers::ET_SEQUENCE:
        if (type == wire::Vec3TypeTable()) return write_point(at);
        if (at == nullptr) return write_plain(out_, "null");
        // Every other struct wraps one optional scalar.
        if (type->st == flatbuffers::ST_STRUCT) {
          return write_value(type->type_codes[0], type_of(*type, type->type_codes[0]), at);
        }
        out_ += '{';
        write_fields(*type, *follow<Table>(at), false);
        out_ += '}';
        return;
      default:
        throw std::logic_error("an event has a field of a type that protocol/codegen refuses");
    }
  }

  void write_list(TypeCode code, const TypeTable* type, const std::uint8_t* at) {
    const auto* list = follow<flatbuffers::Vector<std::uint8_t>>(at);
    const std::size_t stride = stride_of(code, type);
    out_ += '[';
    for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
      if (i > 0) out_ += ',';
      write_value(code, type, list->Data() + i * stride);
    }
    out_ += ']';
  }

  void write_point(const std::uint8_t* at) {
    const client::Vec3 point = client::vec_of(reinterpret_cast<const wire::Vec3*>(at));
    out_ += is_json_ ? '[' : '(';
    for (const float coordinate : {point.x, point.y, point.z}) {
      write_real(coordinate);
      out_ += ',';
    }
    out_.back() = is_json_ ? ']' : ')';
  }

  void write_real(float value) {
    if (!std::isfinite(value)) return write_plain(out_, "null");
    if (!is_json_) value = static_cast<float>(std::round(double{value} * 100) / 100);
    write_plain(out_, value == 0 ? 0.0F : value);
  }

  void write_text(std::string_view text) {
    out_ += is_json_ ? json_quoted(text) : printable(json_quoted(text));
  }

  std::string& out_;
  bool is_json_;
};

std::string snake_case(std::string_view name) {
  std::string result;
  for (const char c : name) {
    if (std::isupper(c) != 0 && !result.empty()) result += '_';
    result += static_cast<char>(std::tolower(c));
  }
  return result;
}

std::string escape_of(unsigned char code) { return fmt::format("\\u{:04x}", code); }

}  // namespace

const std::string& name_of(wire::EventBody kind) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const wire::EventBody each : wire::EnumValuesEventBody()) {
      all.push_back(each == wire::EventBody::Entered ? "snapshot"
                                                     : snake_case(wire::EnumNameEventBody(each)));
    }
    return all;
  }();
  return names.at(static_cast<std::size_t>(kind));
}

void write_json_line(std::string& out, client::Tick tick, std::uint32_t tick_rate,
                     const wire::Event& event) {
  fmt::format_to(std::back_inserter(out), R"({{"tick":{},"time":{},"event":"{}")", tick,
                 static_cast<double>(tick) / tick_rate, name_of(event.body_type()));
  Writer writer(out, Style::json);
  if (event.subject() != wire::Subject::world) {
    const std::string_view subject = wire::EnumNameSubject(event.subject());
    writer.write_key(subject.empty() ? "entity" : subject);
    writer.write_id(event.entity());
  }
  writer.write_fields(body_type_of(event), *static_cast<const Table*>(event.body()), false);
  out += "}\n";
}

void write_readable_line(std::string& out, double seconds, const wire::Event& event,
                         std::string_view archetype) {
  std::string who =
      archetype.empty() ? wire::EnumNameSubject(event.subject()) : printable(archetype);
  if (event.entity() != 0) who += fmt::format(" {}", event.entity());
  fmt::format_to(std::back_inserter(out), "{:8.2f}s  {:<26} {:<15}", seconds, who,
                 name_of(event.body_type()));
  // A whole state is long, and most of it is zero.
  const bool skip_absent = event.body_type() == wire::EventBody::Entered;
  Writer(out, Style::readable)
      .write_fields(body_type_of(event), *static_cast<const Table*>(event.body()), skip_absent);
  while (out.back() == ' ') out.pop_back();
  out += '\n';
}

void write_outline(std::string& out, const TypeTable& type, const Table& table) {
  Writer(out, Style::readable).write_outline(type, table);
}

std::string json_quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    static_cast<unsigned char>(c) < ' ' ? out += escape_of(c) : out += c;
  }
  return out + '"';
}

std::string printable(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool is_upper_control = code >= 0x80 && code < 0xA0 && out.ends_with('\xC2');
    if (is_upper_control) out.pop_back();
    code < ' ' || code == 0x7F || is_upper_control ? out += escape_of(code) : out += c;
  }
  return out;
}

}  // namespace mobmind::sample

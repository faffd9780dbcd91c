// The schema against its frozen bytes, and against the structs that mirror its tables.

#include <flatbuffers/idl.h>
#include <flatbuffers/util.h>
#include <gtest/gtest.h>
#include <mobmind/unpacker.h>

#include <fstream>

#include "replication/encoding.h"
#include "replication/wire_kinds.h"
#include "runtime/wire/decoding.h"
#include "support/files.h"

namespace mobmind::testing {
namespace {

using flatbuffers::BaseType;

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

std::string json_of(const flatbuffers::Parser& parser, const void* root) {
  std::string text;
#if FLATBUFFERS_VERSION_MAJOR >= 23
  EXPECT_EQ(flatbuffers::GenText(parser, root, &text), nullptr);
#else
  EXPECT_TRUE(flatbuffers::GenerateText(parser, root, &text));
#endif
  return text;
}

class Schema : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string path = source_dir() / "protocol/schema/mobmind.fbs";
    std::string text;
    ASSERT_TRUE(flatbuffers::LoadFile(path.c_str(), false, &text));
    ASSERT_TRUE(parser.Parse(text.c_str(), nullptr, path.c_str())) << parser.error_;
  }

  template <class T>
  static void check_type(const flatbuffers::Type& type, const std::string& where) {
    if constexpr (kIsOptional<T>) {
      using Value = typename T::value_type;
      ASSERT_TRUE(!std::is_scalar_v<Value> || flatbuffers::IsStruct(type)) << where;
      check_type<Value>(std::is_scalar_v<Value> ? type.struct_def->fields.vec[0]->value.type : type,
                        where);
    } else if constexpr (requires { typename T::element_type; }) {
      check_type<std::remove_const_t<typename T::element_type>>(type, where);
    } else if constexpr (std::is_same_v<T, Command>) {
      EXPECT_EQ(type.struct_def->name, "WorldCommand") << where;
    } else if constexpr (NamedEnum<T>) {
      ASSERT_TRUE(type.base_type == flatbuffers::BASE_TYPE_UCHAR && type.enum_def) << where;
      std::vector<std::string> names;
      for (const auto* value : type.enum_def->Vals()) {
        names.push_back(value->name.substr(0, value->name.find_last_not_of('_') + 1));
      }
      EXPECT_EQ(names, std::vector<std::string>(kValueNames<T>.begin(), kValueNames<T>.end()));
    } else if constexpr (std::is_arithmetic_v<T>) {
      EXPECT_EQ(flatbuffers::SizeOf(type.base_type), sizeof(T)) << where;
      EXPECT_EQ(flatbuffers::IsFloat(type.base_type), std::is_floating_point_v<T>) << where;
      EXPECT_TRUE(flatbuffers::IsScalar(type.base_type)) << where;
    } else if constexpr (std::is_same_v<T, Vec3>) {
      EXPECT_TRUE(flatbuffers::IsStruct(type) && type.struct_def->name == "Vec3") << where;
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Name>) {
      EXPECT_EQ(type.base_type, flatbuffers::BASE_TYPE_STRING) << where;
    } else if constexpr (HasFields<T>) {
      ASSERT_EQ(type.base_type, flatbuffers::BASE_TYPE_STRUCT) << where;
      check_table<T>(*type.struct_def);
    } else {
      ASSERT_EQ(type.base_type, flatbuffers::BASE_TYPE_VECTOR) << where;
      check_type<typename T::value_type>(type.VectorType(), where);
    }
  }

  template <class T>
  static void check_table(const flatbuffers::StructDef& table) {
    ASSERT_EQ(table.fields.vec.size(), kFieldNames<T>.size()) << table.name;
    std::size_t index = 0;
    const T defaults{};
    for_each_field(defaults, [&]<class Field>(std::string_view name, const Field& value) {
      const flatbuffers::FieldDef& field = *table.fields.vec[index++];
      check_field(table, field, name, [&] {
        if constexpr (std::is_scalar_v<Field>) return static_cast<double>(value);
        return 0.0;
      }());
      check_type<Field>(field.value.type, table.name + "." + field.name);
    });
  }

  // The reader leaves an absent field at the struct's default, and the writer leaves zeros out.
  static void check_field(const flatbuffers::StructDef& table, const flatbuffers::FieldDef& field,
                          std::string_view name, double default_value) {
    EXPECT_EQ(field.name, name) << table.name;
    // The writer never leaves out `present`, so its default is free.
    if (!is_read && name == "present") return;
    EXPECT_EQ(std::stod(field.value.constant), is_read ? default_value : 0)
        << table.name << "." << name;
  }

  template <class T>
  void check_member(const std::string& union_name, std::int64_t value) {
    const auto* member = parser.enums_.Lookup("mobmind.wire." + union_name)->ReverseLookup(value);
    ASSERT_NE(member, nullptr) << union_name << " " << value;
    check_table<T>(*member->union_type.struct_def);
  }

  // Alternative n is the union's value n + 1 - First.
  template <class Variant, std::size_t First, std::size_t... Index>
  void check_union(const std::string& name, std::index_sequence<Index...>) {
    (check_member<std::variant_alternative_t<First + Index, Variant>>(name, Index + 1), ...);
  }

  template <class Body>
  void check_command() {
    if constexpr (!replication::IsInternalCommand<Body>) {
      check_member<Body>("CommandBody", static_cast<int>(replication::command_kind<Body>()));
    }
  }

  template <class T>
  void check_named(const std::string& name) {
    check_table<T>(*parser.LookupStruct("mobmind.wire." + name));
  }

  static inline bool is_read = false;
  flatbuffers::Parser parser;
};

TEST_F(Schema, MirrorsWhatTheServerWrites) {
  is_read = false;
  [this]<class... Bodies>(const std::variant<Bodies...>&) {
    (check_member<Bodies>("EventBody", static_cast<int>(replication::event_kind<Bodies>())), ...);
  }(EventBody());
  check_union<runtime::ReplyBody, 1>(
      "ReplyBody", std::make_index_sequence<std::variant_size_v<runtime::ReplyBody> - 1>());
  check_named<EntityState>("Entered");
  check_named<replication::FixtureLeft>("FixtureLeft");
  check_named<runtime::Welcome>("Welcome");
  check_named<runtime::Results>("Results");
  check_named<runtime::WorldStatus>("WorldStatus");
  check_named<runtime::Close>("Close");
  for (std::size_t i = 0; i < kValueNames<Refusal>.size(); ++i) {
    EXPECT_EQ(kValueNames<Refusal>[i], kValueNames<runtime::WireRefusal>[i]);
  }
}

TEST_F(Schema, MirrorsWhatTheServerReads) {
  is_read = true;
  [this]<class... Bodies>(const std::variant<Bodies...>&) {
    (check_command<Bodies>(), ...);
  }(Command());
  check_union<runtime::RequestBody, 0>(
      "RequestBody", std::make_index_sequence<std::variant_size_v<runtime::RequestBody>>());
}

TEST_F(Schema, NamesEachEventAsItsJsonDoes) {
  const auto& members = parser.enums_.Lookup("mobmind.wire.EventBody")->Vals();
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    for (const auto& [index, name] :
         {std::pair(Index, std::variant_alternative_t<Index, EventBody>::kName)...}) {
      EXPECT_EQ(members[static_cast<std::size_t>(replication::kEventKinds[index])]->name,
                flatbuffers::ConvertCase(std::string(name), flatbuffers::Case::kUpperCamel));
    }
  }
  (std::make_index_sequence<std::variant_size_v<EventBody>>());
}

// It gives each field a value of its own, which the compact encoding does not have to round.
template <class T>
void fill(T& value, int& count) {
  const int number = ++count % 300;
  if constexpr (std::is_same_v<T, bool>) {
    value = number % 2 == 0;
  } else if constexpr (NamedEnum<T>) {
    value = static_cast<T>(number % kValueNames<T>.size());
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    value = ~std::uint64_t{0} >> number % 64;
  } else if constexpr (std::is_same_v<T, float>) {
    value = static_cast<float>(number) / 4;
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = number * 1000;
  } else if constexpr (std::is_same_v<T, Vec3>) {
    value = Vec3(number * 3, number % 2, -0.25F * static_cast<float>(number));
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Name>) {
    value = T(std::string(number, 'x'));
  } else if constexpr (HasFields<T>) {
    for_each_field(value, [&](std::string_view, auto& field) { fill(field, count); });
  } else {
    for (int i = 0; i < 3; ++i) {
      typename T::value_type item{};
      fill(item, count);
      value.push_back(item);
    }
  }
}

TEST_F(Schema, EveryEventUnpacksToWhatThePlainEncodingSays) {
  using replication::Encoding;
  std::vector<Event> events{{9, 4, Subject::mob, event::Spawned{}}};
  int count = 0;
  [&]<class... Bodies>(const std::variant<Bodies...>&) {
    for (EventBody body : {EventBody(Bodies{})...}) {
      for (int round = 0; round < 3; ++round) {
        events.emplace_back(9, 4, Subject::mob, body);
        events.emplace_back(9, 4, Subject::mob, event::Spawned{});
        std::visit([&](auto& fields) { fill(fields = {}, ++count); }, body);
      }
    }
  }(EventBody());
  // What has no entity is never rounded.
  events.emplace_back(kNoEntity, kNoSlot, Subject::world,
                      event::Noise{{0.1234F, 1e20F, 3}, 0.777F});

  parser.opts.output_default_scalars_in_json = true;
  ASSERT_TRUE(parser.SetRootType("mobmind.wire.ServerMessage"));
  replication::Encoder encoder;
  client::Unpacker unpacker;
  replication::Recipient plain{Encoding::plain};
  replication::Recipient compact{Encoding::compact};
  for (const Event& event : events) {
    const auto text_for = [&](replication::Recipient& recipient) {
      replication::EncodedEvents encoded;
      const std::array chosen{encoder.add_event(encoded, recipient.encoding, event)};
      const replication::Bytes frame = encoder.batch({}, encoded, chosen, recipient);
      EXPECT_NE(unpacker.unpack(*wire::GetSizePrefixedServerMessage(frame.data())), nullptr);
      const auto* root = &recipient == &plain ? frame.data() + 4 : unpacker.buffer().data();
      return json_of(parser, root);
    };
    const std::string wanted = text_for(plain);
    ASSERT_NE(wanted.find("subject"), std::string::npos);
    ASSERT_EQ(text_for(compact), wanted);
  }
}

// `flatc --conform` misses a struct that grew, a new required field and a lost last field. Each
// line of the file is a root type, a frame of version 1 in hexadecimal, and what it meant.
TEST_F(Schema, ReadsTheFramesOfVersion1AsTheyWereMeant) {
  parser.opts.size_prefixed = parser.opts.strict_json = true;
  parser.opts.indent_step = -1;
  std::ifstream file(source_dir() / "tests/network/frozen/v1.golden");
  int lines = 0;
  for (std::string root, hex, meant; file >> root >> hex >> meant; ++lines) {
    std::vector<std::uint8_t> frame;
    for (std::size_t i = 0; i < hex.size(); i += 2) {
      frame.push_back(static_cast<std::uint8_t>(std::stoi(hex.substr(i, 2), nullptr, 16)));
    }
    ASSERT_TRUE(parser.SetRootType(("mobmind.wire." + root).c_str()));
    std::string read = json_of(parser, frame.data());
    std::erase(read, ' ');
    EXPECT_EQ(read, meant);
    EXPECT_TRUE(parser.ParseJson(meant.c_str())) << parser.error_;
    if (root != "ClientMessage") continue;
    const runtime::ClientMessage decoded = runtime::decode(frame);
    const auto* violation = std::get_if<runtime::Violation>(&decoded);
    EXPECT_EQ(violation, nullptr) << violation->message;
  }
  EXPECT_EQ(lines, 105);
}

}  // namespace
}  // namespace mobmind::testing

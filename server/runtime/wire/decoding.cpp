#include "runtime/wire/decoding.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "net/token.h"
#include "replication/wire_kinds.h"

namespace mobmind::runtime {

namespace {

using flatbuffers::Table;
using flatbuffers::voffset_t;

constexpr std::size_t kClientNameBytes = 1024;
constexpr std::size_t kScriptBytes = 16'384;
constexpr std::size_t kListedAtOnce = 1024;
// A table needs an offset to it, and its own offset to a vtable.
constexpr std::size_t kSmallestTableBytes = 8;
constexpr flatbuffers::uoffset_t kDeepestTable = 16;

std::variant<Refused, Command> read_command(wire::CommandBody kind, const void* body);

// This fills a struct that lists its fields from the verified table that mirrors it. A field that
// is absent keeps the struct's default, which is the schema's too. It keeps the first problem, and
// does not throw, since one frame can hold thousands of bad commands.
class TableReader {
 public:
  // The problem is such as "damage.amount: must be a finite number", or empty if there is none.
  const std::string& problem() const { return problem_; }

  template <HasFields T>
  void read_table(const Table& table, std::string_view name, T& object) {
    if constexpr (std::is_same_v<T, command::Players>) {
      leaves_numbers_to_gate_ = reinterpret_cast<const wire::SetPlayers&>(table).each_alone();
    }
    path_.push_back(name);
    voffset_t index = 0;
    for_each_field(object, [&](std::string_view field_name, auto& field) {
      path_.push_back(field_name);
      read(table, flatbuffers::FieldIndexToOffset(index++), field);
      path_.pop_back();
    });
    path_.pop_back();
  }

  void read_text(const flatbuffers::String* text, std::string_view name, std::size_t most_bytes,
                 std::string& value) {
    if (text == nullptr) return;
    if (text->size() > most_bytes) {
      return fail(fmt::format("is longer than {} bytes", most_bytes), name);
    }
    value = text->str();
    if (!is_valid_utf8(value)) fail("is not valid UTF-8", name);
  }

 private:
  void fail(std::string_view cause, std::string_view name = {}) {
    if (!problem_.empty()) return;
    for (const std::string_view part : path_) {
      if (!part.empty()) problem_.append(problem_.empty() ? "" : ".").append(part);
    }
    problem_.append(name).append(": ").append(cause);
  }

  // It also reads a struct that wraps one scalar, which has the same bytes.
  template <class T>
  void read_inline(const std::uint8_t* bytes, T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = *bytes != 0;
    } else if constexpr (NamedEnum<T>) {
      if (*bytes >= kValueNames<T>.size()) return fail(fmt::format("unknown value {}", *bytes));
      value = static_cast<T>(*bytes);
    } else {
      std::memcpy(&value, bytes, sizeof value);
    }
    if (leaves_numbers_to_gate_) return;
    if constexpr (std::is_same_v<T, float>) {
      if (!std::isfinite(value)) fail("must be a finite number");
    } else if constexpr (std::is_same_v<T, Vec3>) {
      const auto is_near = [](float x) { return std::abs(x) <= limits::kCoordinate; };
      if (!is_near(value.x) || !is_near(value.y) || !is_near(value.z)) {
        fail(fmt::format("must be three finite numbers within {} of 0", limits::kCoordinate));
      }
    }
  }

  template <class T>
  void read(const Table& table, voffset_t field, T& value) {
    if constexpr (HasFields<T>) {
      if (const auto* inner = table.GetPointer<const Table*>(field)) read_table(*inner, {}, value);
    } else if (const std::uint8_t* bytes = table.GetAddressOf(field)) {
      read_inline(bytes, value);
    } else if constexpr (std::is_same_v<T, Vec3>) {
      if (path_.back() == "velocity") return;
      value = Vec3(NAN);
      if (!leaves_numbers_to_gate_) fail("is missing");
    }
  }

  template <class T>
  void read(const Table& table, voffset_t field, std::optional<T>& value) {
    if (table.CheckField(field)) read(table, field, value.emplace());
  }

  void read(const Table& table, voffset_t field, std::string& value) {
    std::size_t most = limits::kNameBytes;
    if (path_.back() == "text") most = limits::kDialogueBytes;
    if (path_.back() == "script") most = kScriptBytes;
    if (path_.back() == "token") most = net::kMaxTokenBytes;
    read_text(table.GetPointer<const flatbuffers::String*>(field), {}, most, value);
  }

  // It returns null for a list that is absent or too long. Lists can share their bytes, so the
  // limit is all that bounds what a frame unpacks to.
  template <class Item>
  const flatbuffers::Vector<Item>* find_list(const Table& table, voffset_t field,
                                             std::size_t most) {
    const auto* list = table.GetPointer<const flatbuffers::Vector<Item>*>(field);
    if (list == nullptr || list->size() <= most) return list;
    fail(fmt::format("must have at most {} entries", most));
    return nullptr;
  }

  void read(const Table& table, voffset_t field, std::vector<EntityId>& ids) {
    const auto* list = find_list<EntityId>(table, field, limits::kVisibleTo);
    if (list == nullptr || list->size() == 0) return;
    // The verifier does not check that such a list is aligned.
    ids.resize(list->size());
    std::memcpy(ids.data(), list->Data(), ids.size() * sizeof(EntityId));
  }

  void read(const Table& table, voffset_t field, std::vector<std::string>& texts) {
    const auto* list =
        find_list<flatbuffers::Offset<flatbuffers::String>>(table, field, kListedAtOnce);
    if (list == nullptr) return;
    for (const auto* text : *list) read_text(text, {}, limits::kNameBytes, texts.emplace_back());
  }

  void read(const Table& table, voffset_t field, std::vector<Command>& commands) {
    const auto* list =
        find_list<flatbuffers::Offset<wire::WorldCommand>>(table, field, kListedAtOnce);
    if (list == nullptr) return;
    for (const wire::WorldCommand* entry : *list) {
      auto body = read_command(entry->body_type(), entry->body());
      if (const auto* refused = std::get_if<Refused>(&body)) {
        return fail(fmt::format("{} (entry {})", refused->message, commands.size()));
      }
      commands.push_back(std::get<Command>(std::move(body)));
    }
  }

  template <HasFields T>
  void read(const Table& table, voffset_t field, std::vector<T>& list) {
    using Tables = flatbuffers::Vector<flatbuffers::Offset<Table>>;
    const auto* tables = table.GetPointer<const Tables*>(field);
    if (tables == nullptr) return;
    list.reserve(tables->size());
    for (const Table* entry : *tables) {
      read_table(*entry, {}, list.emplace_back());
      if (problem_.empty()) continue;
      problem_ += fmt::format(" (entry {})", list.size() - 1);
      return;
    }
  }

  std::vector<std::string_view> path_;
  std::string problem_;
  // The gate refuses a bad entry alone, if the host has asked for that.
  bool leaves_numbers_to_gate_ = false;
};

template <class Variant, class Body>
std::variant<Refused, Variant> read_body(const void* table) {
  if (table == nullptr) {
    return Refused{WireRefusal::unsupported, std::string(Body::kName) + ": it has no body"};
  }
  Body value;
  TableReader reader;
  reader.read_table(*static_cast<const Table*>(table), Body::kName, value);
  if (!reader.problem().empty()) return Refused{WireRefusal::bad_value, reader.problem()};
  return Variant(std::move(value));
}

// Commands find their kinds by name. Requests stand in the order of their union, from 1.
template <class Variant, std::size_t Index>
constexpr std::size_t kind_of_alternative() {
  if constexpr (std::is_same_v<Variant, Command>) {
    return static_cast<std::size_t>(replication::kCommandKinds[Index]);
  }
  return Index + 1;
}

template <class Variant, std::size_t Index = 0>
std::variant<Refused, Variant> read_union(std::size_t kind, const void* body) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    return Refused{WireRefusal::unsupported,
                   kind == 0 ? "it has no body" : fmt::format("its kind, {}, is unknown", kind)};
  } else {
    if constexpr (constexpr std::size_t kOwn = kind_of_alternative<Variant, Index>(); kOwn != 0) {
      using Body = std::variant_alternative_t<Index, Variant>;
      if (kind == kOwn) return read_body<Variant, Body>(body);
    }
    return read_union<Variant, Index + 1>(kind, body);
  }
}

std::variant<Refused, Command> read_command(wire::CommandBody kind, const void* body) {
  auto read = read_union<Command>(static_cast<std::size_t>(kind), body);
  const auto* command = std::get_if<Command>(&read);
  if (command == nullptr) return read;
  const auto* batch = std::get_if<command::Players>(command);
  if (batch != nullptr && batch->each_alone && batch->players.size() <= limits::kBatch) return read;
  CommandResult checked = check_values(*command);
  if (checked.refusal == Refusal::none) return read;
  return Refused{static_cast<WireRefusal>(checked.refusal), std::move(checked.message)};
}

ClientMessage read_commands(const wire::Commands& message) {
  Commands read;
  if (message.commands() == nullptr) return read;
  read.commands.reserve(message.commands()->size());
  for (const wire::Command* command : *message.commands()) {
    if (command->sequence() == 0) return Violation{.message = "Command.sequence: must not be 0"};
    read.commands.push_back(
        {command->sequence(), read_command(command->body_type(), command->body())});
  }
  return read;
}

std::optional<Vec2> read_corner(const wire::Vec3* corner) {
  if (corner == nullptr) return std::nullopt;
  if (!std::isfinite(corner->x()) || !std::isfinite(corner->z())) return std::nullopt;
  return glm::clamp(Vec2(corner->x(), corner->z()), -limits::kCoordinate, limits::kCoordinate);
}

ClientMessage read_subscription(const wire::Subscription& message) {
  using replication::InterestKind;
  if (message.interest() > wire::Interest::MAX) {
    return Violation{.message = "Subscription.interest: unknown value"};
  }
  Subscription read{.id = message.id(), .interest = static_cast<InterestKind>(message.interest())};
  if (read.interest == InterestKind::area) {
    const std::optional<Vec2> min = read_corner(message.min());
    const std::optional<Vec2> max = read_corner(message.max());
    if (!min || !max || min->x > max->x || min->y > max->y) {
      return Violation{.message = "Subscription.min and max: must be finite, and in that order"};
    }
    read.min = *min;
    read.max = *max;
  } else if (read.interest == InterestKind::follow) {
    read.player = message.player();
    read.radius = message.radius();
    if (read.player == kNoEntity) return Violation{.message = "Subscription.player: must not be 0"};
    if (!std::isfinite(read.radius) || read.radius < 0) {
      return Violation{.message = "Subscription.radius: must be finite, and not negative"};
    }
  }
  if (message.kinds() != nullptr && message.kinds()->size() > 0) {
    read.kinds.reset();
    for (const std::uint8_t kind : *message.kinds()) read.kinds.set(kind);
  }
  read.budget = message.budget();
  read.thin = message.thin() || read.budget != 0;
  if (read.budget != 0 && read.budget < replication::kLeastBudget) {
    return Violation{.message = "Subscription.budget: must be 0, or at least " +
                                std::to_string(replication::kLeastBudget)};
  }
  if (read.thin) {
    read.kinds.reset(static_cast<std::size_t>(wire::EventBody::Trigger));
    read.kinds.reset(static_cast<std::size_t>(wire::EventBody::RateChanged));
  }
  return read;
}

ClientMessage read_hello(const wire::Hello& message) {
  const std::uint32_t oldest =
      message.min_version() != 0 ? message.min_version() : message.version();
  if (message.version() < kProtocolVersion || oldest > kProtocolVersion) {
    return Violation{CloseReason::unsupported_version,
                     fmt::format("this server speaks version {}, and the client {} to {}",
                                 kProtocolVersion, oldest, message.version())};
  }
  if (message.role() > wire::Role::MAX) return Violation{.message = "Hello.role: unknown value"};
  Hello read{.role = static_cast<Role>(message.role()), .lobby = message.lobby()};
  if (message.compact()) read.encoding = replication::Encoding::compact;
  TableReader reader;
  reader.read_text(message.token(), "Hello.token", net::kMaxTokenBytes, read.token);
  if (!reader.problem().empty()) return Violation{CloseReason::bad_token, reader.problem()};
  reader.read_text(message.world(), "Hello.world", limits::kNameBytes, read.world);
  reader.read_text(message.host(), "Hello.host", limits::kNameBytes, read.host);
  reader.read_text(message.client(), "Hello.client", kClientNameBytes, read.client);
  if (!reader.problem().empty()) return Violation{.message = reader.problem()};
  if (message.subscription() != nullptr) {
    ClientMessage subscription = read_subscription(*message.subscription());
    if (std::holds_alternative<Violation>(subscription)) return subscription;
    read.subscription = std::get<Subscription>(subscription);
  }
  if (const wire::Resume* resume = message.resume()) {
    read.resume = {resume->epoch(), resume->tick(), resume->stream()};
  }
  return read;
}

Request read_request(const wire::Request& message, Bytes frame) {
  Request read{.id = message.id(),
               .body = read_union<RequestBody>(static_cast<std::size_t>(message.body_type()),
                                               message.body()),
               .frame = std::string(frame.begin(), frame.end())};
  TableReader reader;
  reader.read_text(message.world(), "Request.world", limits::kNameBytes, read.world);
  if (!reader.problem().empty()) read.body = Refused{WireRefusal::bad_value, reader.problem()};
  return read;
}

}  // namespace

namespace {

// It returns null unless the frame is valid. One that was finished without a prefix, as Dart and
// PHP must, is aligned as if it had none, and so is read from `copy`.
const wire::ClientMessage* verify(Bytes frame, std::vector<std::uint8_t>& copy) {
  // Shared tables count each time that they are reached, so they cannot multiply the frame.
  const auto most_tables = static_cast<flatbuffers::uoffset_t>(frame.size() / kSmallestTableBytes);
  if (flatbuffers::Verifier(frame.data(), frame.size(), kDeepestTable, most_tables)
          .VerifySizePrefixedBuffer<wire::ClientMessage>(nullptr)) {
    return flatbuffers::GetSizePrefixedRoot<wire::ClientMessage>(frame.data());
  }
  constexpr std::size_t kPrefix = sizeof(flatbuffers::uoffset_t);
  if (frame.size() <= kPrefix ||
      flatbuffers::GetPrefixedSize(frame.data()) != frame.size() - kPrefix)
    return nullptr;
  copy.assign(frame.begin() + kPrefix, frame.end());
  const bool is_valid = flatbuffers::Verifier(copy.data(), copy.size(), kDeepestTable, most_tables)
                            .VerifyBuffer<wire::ClientMessage>(nullptr);
  return is_valid ? flatbuffers::GetRoot<wire::ClientMessage>(copy.data()) : nullptr;
}

}  // namespace

ClientMessage decode(Bytes frame) {
  std::vector<std::uint8_t> copy;
  const wire::ClientMessage* verified = verify(frame, copy);
  if (verified == nullptr) {
    return Violation{CloseReason::malformed_frame, "the frame is not a valid ClientMessage"};
  }
  const wire::ClientMessage& message = *verified;
  if (const auto* commands = message.body_as_Commands()) return read_commands(*commands);
  if (const auto* request = message.body_as_Request()) return read_request(*request, frame);
  if (const auto* hello = message.body_as_Hello()) return read_hello(*hello);
  if (const auto* wanted = message.body_as_Subscription()) return read_subscription(*wanted);
  if (const auto* ping = message.body_as_Ping()) return Ping{ping->value()};
  if (const auto* pong = message.body_as_Pong()) return Pong{pong->value()};
  if (message.body_as_Close() != nullptr) return Goodbye{};
  return Violation{.message = "ClientMessage.body: is absent, or of an unknown kind"};
}

}  // namespace mobmind::runtime

#include "cluster/json.h"

#include <fmt/core.h>
#include <nats/status.h>

#include <nlohmann/json.hpp>

#include "core/base64.h"
#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::cluster {

using Json = nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(NodeState, {{NodeState::serving, "serving"},
                                         {NodeState::draining, "draining"},
                                         {NodeState::gone, "gone"}})
NLOHMANN_JSON_SERIALIZE_ENUM(WorldState, {{WorldState::waiting, "waiting"},
                                          {WorldState::starting, "starting"},
                                          {WorldState::running, "running"},
                                          {WorldState::destroyed, "destroyed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Succession, {{Succession::none, "none"},
                                          {Succession::asked, "asked"},
                                          {Succession::ready, "ready"},
                                          {Succession::declined, "declined"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NodeRecord, name, term, state, address,
                                                lease_seconds, templates, threads, max_worlds,
                                                overload, keeps_worlds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WorldFacts, tick, tick_rate, mobs, players, paused,
                                                content, ending)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WorldRecord, name, template_name, seed, stepped,
                                                state, epoch, node, term, failed_terms, facts,
                                                order, heir, succession)

namespace {

// It rises only for a change that an older node must not pass over.
constexpr int kVersion = 1;
constexpr const char* kIncarnationKey = "birth";

std::string with_version(Json record) {
  record["version"] = kVersion;
  return record.dump();
}

template <class Record>
void decode_record(std::string_view key, std::string_view text, Record& record) {
  try {
    const Json json = Json::parse(text);
    if (json.at("version").get<int>() > kVersion) {
      throw InputError(fmt::format("the broker's key {} is of a newer release", quote(key)));
    }
    json.get_to(record);
    if constexpr (std::is_same_v<Record, WorldRecord>) {
      record.incarnation = json.value(kIncarnationKey, std::uint64_t{0});
    }
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("the broker's key {} is malformed: {}", quote(key), quote(error.what())));
  }
}

std::string refusal_of(const Json& answer) {
  const Json& error = answer.at("error");
  const std::string description = error.value("description", "");
  return "the broker refused: " +
         (description.empty() ? fmt::format("error {}", error.value("err_code", 0)) : description);
}

}  // namespace

std::string encode(const NodeRecord& record) { return with_version(record); }

std::string encode(const WorldRecord& record) {
  Json json = record;
  json[kIncarnationKey] = record.incarnation;
  return with_version(json);
}

void decode(std::string_view key, std::string_view text, NodeRecord& record) {
  decode_record(key, text, record);
}

void decode(std::string_view key, std::string_view text, WorldRecord& record) {
  decode_record(key, text, record);
}

// The client library does not tell the server's version, but only 2.10 and later give a `ts`.
bool is_replicated_before_2_10(std::string_view text) {
  try {
    const Json answer = Json::parse(text);
    if (answer.contains("error")) throw BrokerError(refusal_of(answer));
    return answer.at("config").at("num_replicas") > 1 && !answer.contains("ts");
  } catch (const Json::exception& error) {
    throw BrokerError(error.what());
  }
}

Receipt parse_receipt(std::string_view text) {
  try {
    const Json answer = Json::parse(text);
    if (answer.contains("error")) {
      // From 2.11, a write that races another of its subject loses with 10164. The library has no
      // name for that.
      constexpr std::array<int, 2> kConflicts{JSStreamWrongLastSequenceErr, 10164};
      constexpr std::array<int, 4> kOutOfRoom{JSStreamStoreFailedErr, JSAccountResourcesExceededErr,
                                              JSInsufficientResourcesErr,
                                              JSStorageResourcesExceededErr};
      const int code = answer["error"].value("err_code", 0);
      return {.is_conflict = std::ranges::count(kConflicts, code) > 0,
              .is_out_of_room = std::ranges::count(kOutOfRoom, code) > 0,
              .error = refusal_of(answer)};
    }
    const auto sequence = answer.at("seq").get<std::uint64_t>();
    return {.sequence = sequence, .error = sequence == 0 ? "the write is still under way" : ""};
  } catch (const Json::exception&) {
    return {.error = "the broker's stream has no leader"};
  }
}

std::optional<Message> parse_message(std::string_view text) {
  try {
    const Json answer = Json::parse(text);
    if (answer.contains("error")) {
      if (answer["error"].value("err_code", 0) == JSNoMessageFoundErr) return std::nullopt;
      throw BrokerError(refusal_of(answer));
    }
    const Json& message = answer.at("message");
    return Message{.sequence = message.at("seq").get<std::uint64_t>(),
                   .subject = message.at("subject").get<std::string>(),
                   .payload = from_base64(message.value("data", "")).value_or("")};
  } catch (const Json::exception&) {
    throw BrokerError("the broker's answer to a read is malformed");
  }
}

}  // namespace mobmind::cluster

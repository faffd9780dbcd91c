#pragma once

// These functions write and read the JSON that goes to the broker and comes from it.

#include "cluster/broker.h"
#include "cluster/records.h"

namespace mobmind::cluster {

std::string encode(const NodeRecord& record);
std::string encode(const WorldRecord& record);
// They pass over fields that they do not know. They throw InputError, which names `key`, for what
// is malformed or of a newer version.
void decode(std::string_view key, std::string_view text, NodeRecord& record);
void decode(std::string_view key, std::string_view text, WorldRecord& record);

// It parses JetStream's answer to a write.
Receipt parse_receipt(std::string_view text);
// It parses JetStream's answer to a read, and throws BrokerError.
std::optional<Message> parse_message(std::string_view text);
// It parses JetStream's description of a stream, and throws BrokerError.
bool is_replicated_before_2_10(std::string_view text);

}  // namespace mobmind::cluster

#pragma once

// This writes events as text. They are read through the schema's reflection tables, so a new event
// needs no code here.

#include <mobmind/wire.h>

#include <string>
#include <string_view>

namespace mobmind::sample {

// This gives a name such as "target_found". Entered is "snapshot".
const std::string& name_of(wire::EventBody kind);

// Each appends one line for an event that is_known().
void write_json_line(std::string& out, client::Tick tick, std::uint32_t tick_rate,
                     const wire::Event& event);
// `archetype` is that of the event's mob, or empty.
void write_readable_line(std::string& out, double seconds, const wire::Event& event,
                         std::string_view archetype);

// This appends each field of any table on a line of its own.
void write_outline(std::string& out, const flatbuffers::TypeTable& type,
                   const flatbuffers::Table& table);

// This gives the text as a JSON string.
std::string json_quoted(std::string_view text);
// This gives the text with the characters that could steer a terminal written as \u00NN.
std::string printable(std::string_view text);

}  // namespace mobmind::sample

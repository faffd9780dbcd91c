#include "content/json/json_lines.h"

#include "content/json/json.h"

namespace mobmind {

namespace {

void begin_line(std::string& out, Moment when, std::string_view event, Subject subject,
                EntityId entity) {
  out += '{';
  json::write_member(out, "tick", when.tick);
  json::write_member(out, "time", when.seconds());
  json::write_member(out, "event", event);
  if (subject != Subject::world) json::write_member(out, name_of(subject), entity);
}

void end_line(std::string& out) { out += "}\n"; }

}  // namespace

void write_event_line(std::string& out, Moment when, const Event& event) {
  std::visit(
      [&](const auto& body) {
        begin_line(out, when, body.kName, event.subject, event.entity);
        json::write_members(out, body);
      },
      event.body);
  end_line(out);
}

void write_state_line(std::string& out, Moment when, const EntityState& mob) {
  begin_line(out, when, "state", Subject::mob, mob.id);
  json::write_member(out, "at", mob.at);
  json::write_member(out, "yaw", mob.yaw);
  json::write_member(out, "state", mob.state);
  json::write_member(out, "target", mob.target);
  json::write_member(out, "health", mob.health);
  end_line(out);
}

void write_why_line(std::string& out, Moment when, EntityId mob, const Explanation& why) {
  begin_line(out, when, "why", Subject::mob, mob);
  json::write_members(out, why);
  end_line(out);
}

}  // namespace mobmind

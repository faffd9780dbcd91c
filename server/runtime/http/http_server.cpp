#include "runtime/http/http_server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <charconv>
#include <filesystem>

#include "content/json/json.h"
#include "core/input_error.h"
#include "net/listener.h"
#include "net/websocket_handshake.h"
#include "runtime/clients/access.h"
#include "runtime/http/http_port.h"
#include "runtime/http/level_map.h"
#include "runtime/http/timeline.h"
#include "runtime/tick/journal_player.h"

namespace mobmind::runtime {

namespace {

constexpr const char* kJson = "application/json";
constexpr const char* kText = "text/plain; charset=utf-8";
constexpr const char* kNoInspector =
    "Mobmind is running, but its inspector was not found.\n\n"
    "Build it with scripts/build in the source tree, or name its folder with --inspector-dir,\n"
    "and start the server again.\n\n"
    "These work without it: /healthz /readyz /metrics /config /worlds\n";

using httplib::Response;
using HttpRequest = httplib::Request;

void fail(Response& response, int status, std::string_view why) {
  std::string body = "{";
  json::write_member(body, "error", why);
  response.status = status;
  response.set_content(body + "}\n", kJson);
}

std::string_view bearer_of(std::string_view header) {
  constexpr std::string_view kScheme = "bearer ";
  const auto same = [](char wanted, unsigned char c) { return wanted == std::tolower(c); };
  const bool matches = header.size() > kScheme.size() &&
                       std::equal(kScheme.begin(), kScheme.end(), header.begin(), same);
  return matches ? header.substr(kScheme.size()) : std::string_view();
}

struct BadParameter : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Number>
Number parse_parameter(std::string_view name, std::string_view text, Number most) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number > most) {
    throw BadParameter(fmt::format("{}: must be a whole number from 0 to {}", name, most));
  }
  return number;
}

template <class Number>
Number number_in(const HttpRequest& request, const char* name, Number most) {
  return parse_parameter(name, request.get_param_value(name), most);
}

replication::KindMask kinds_in(const HttpRequest& request) {
  replication::KindMask kinds;
  for (const auto& [name, value] : request.params) {
    if (name == "kind") kinds.set(parse_parameter(name, value, kinds.size() - 1));
  }
  return kinds.any() ? kinds : ~kinds;
}

void send_past(Response& response, const std::function<Timeline::Frames()>& read) {
  try {
    Timeline::Frames frames = read();
    response.set_header("Mobmind-Exact", frames.is_exact ? "true" : "false");
    response.set_header("Content-Type", "application/octet-stream");
    response.body = std::move(frames.bytes);
  } catch (const BadParameter& error) {
    fail(response, 400, error.what());
  } catch (const Timeline::NotRecorded& error) {
    fail(response, 404, error.what());
  } catch (const Timeline::Busy& error) {
    fail(response, 503, error.what());
  } catch (const std::runtime_error& error) {
    fail(response, 500, error.what());
  }
}

// The library parses and routes requests, but is given no socket, since it would block on one.
class Router : public httplib::Server {
 public:
  // It sends no body while it takes itself for stopped.
  Router() { svr_sock_ = 0; }

  std::string answer(std::string_view head) {
    httplib::detail::BufferStream stream;
    stream.write(head.data(), head.size());
    process(*this, stream);
    return stream.get_buffer().substr(head.size());
  }

 private:
  // Later versions of the library also want the addresses of both ends.
  template <class Self>
  static void process(Self& self, httplib::Stream& stream) {
    bool is_closed = false;
    if constexpr (requires { self.process_request(stream, true, is_closed, nullptr); }) {
      self.process_request(stream, true, is_closed, nullptr);
    } else {
      self.process_request(stream, "", 0, "", 0, true, is_closed, nullptr);
    }
  }
};

}  // namespace

class HttpServer::Routes {
 public:
  Routes(const Settings& settings, HttpSources sources)
      : settings_(settings), sources_(std::move(sources)) {
    configure();
    add_routes();
    port_.emplace(settings, std::bind_front(&Router::answer, &router_));
  }

  HttpPort& port() { return *port_; }

 private:
  void configure() {
    router_.set_pre_routing_handler([this](const HttpRequest& request, Response& response) {
      return screen(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                       : httplib::Server::HandlerResponse::Handled;
    });
    router_.set_error_handler([](const HttpRequest&, Response& response) {
      if (response.body.empty()) {
        fail(response, response.status, response.status == 404 ? "no such route" : "bad request");
      }
    });
  }

  bool allows_origin(const HttpRequest& request, const std::string& origin) const {
    return net::is_origin_allowed(origin, request.get_header_value("Host"),
                                  settings_.allowed_origins, net::is_loopback(settings_.address));
  }

  // It returns whether the request goes on to a route.
  bool screen(const HttpRequest& request, Response& response) const {
    // Compressing takes the cores from the tick, and each of many ranges would copy the body.
    auto& own = const_cast<HttpRequest&>(request);
    own.headers.erase("Accept-Encoding");
    own.ranges.clear();
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_header("Cache-Control", "no-cache");
    const std::string origin = request.get_header_value("Origin");
    if (!origin.empty() && allows_origin(request, origin)) {
      response.set_header("Access-Control-Allow-Origin", origin);
      response.set_header("Access-Control-Allow-Headers", "Authorization");
      response.set_header("Vary", "Origin");
    }
    if (request.method == "GET" || request.method == "HEAD") return true;
    response.set_header("Allow", "GET, HEAD, OPTIONS");
    if (request.method == "OPTIONS") {
      response.status = 204;
    } else {
      fail(response, 405, "only GET is served");
    }
    return false;
  }

  void add_routes() {
    const auto get = [this](const char* path,
                            void (Routes::*route)(const HttpRequest&, Response&)) {
      router_.Get(path, std::bind_front(route, this));
    };
    get("/healthz", &Routes::health);
    get("/readyz", &Routes::readiness);
    get("/config", &Routes::config);
    get("/worlds", &Routes::worlds);
    get("/worlds/(.{1,512})/level", &Routes::level);
    get("/worlds/(.{1,512})/status", &Routes::status);
    get("/worlds/(.{1,512})/past", &Routes::past);
    get("/worlds/(.{1,512})/why", &Routes::why);
    if (sources_.metrics) get("/metrics", &Routes::metrics);
    std::error_code missing;
    const std::filesystem::path folder = settings_.inspector_dir;
    if (!folder.empty() && std::filesystem::exists(folder / "index.html", missing)) {
      router_.set_mount_point("/", folder.string());
    } else {
      get("/", &Routes::no_inspector);
    }
  }

  std::optional<Grant> authorise(const HttpRequest& request, Response& response) const {
    // Any site can point its own name at 127.0.0.1, and then counts as the same origin.
    const std::string host = request.get_header_value("Host");
    if (settings_.secret.empty() && !host.empty() && !allows_origin(request, "http://" + host) &&
        !allows_origin(request, "https://" + host)) {
      fail(response, 403, "the Host header names another site (--allow-origin)");
      return std::nullopt;
    }
    const std::string header = request.get_header_value("Authorization");
    const std::variant<Violation, Grant> access = sources_.access.check(bearer_of(header));
    if (const auto* violation = std::get_if<Violation>(&access)) {
      response.set_header("WWW-Authenticate", "Bearer");
      fail(response, 401, violation->message);
      return std::nullopt;
    }
    if (std::get<Grant>(access).is_scoped()) {
      fail(response, 403, "the token allows only one player's surroundings");
      return std::nullopt;
    }
    return std::get<Grant>(access);
  }

  void health(const HttpRequest&, Response& response) { response.set_content("ok\n", kText); }

  void readiness(const HttpRequest&, Response& response) {
    if (!sources_.is_ready()) return fail(response, 503, "the worlds are not ticking");
    response.set_content("ready\n", kText);
  }

  void no_inspector(const HttpRequest&, Response& response) {
    response.set_content(kNoInspector, kText);
  }

  void metrics(const HttpRequest&, Response& response) {
    response.set_content(sources_.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  }

  void config(const HttpRequest&, Response& response) {
    std::string body = "{";
    json::write_member(body, "version", std::string_view(MOBMIND_VERSION));
    json::write_member(body, "protocol", kProtocolVersion);
    json::write_member(body, "port", static_cast<std::uint32_t>(sources_.port));
    json::write_member(body, "tls", !settings_.tls_certificate_file.empty());
    json::write_member(body, "token_required", !settings_.secret.empty());
    response.set_content(body + "}\n", kJson);
  }

  void worlds(const HttpRequest& request, Response& response) {
    const std::optional<Grant> grant = authorise(request, response);
    if (!grant) return;
    std::string body = "[";
    for (const WorldInfo& world : sources_.directory.list(grant->world)) {
      body += body.size() == 1 ? "{" : ",{";
      for_each_field(world, [&](std::string_view key, const auto& value) {
        json::write_member(body, key == "template_name" ? "template" : key, value);
      });
      body += '}';
    }
    response.set_content(body + "]\n", kJson);
  }

  // It has written the refusal if it returns nothing.
  std::optional<Directory::Entry> world_in(const HttpRequest& request, Response& response) const {
    const std::optional<Grant> grant = authorise(request, response);
    if (!grant) return std::nullopt;
    const std::string name = request.matches[1];
    if (!grant->allows_world(name)) {
      fail(response, 403, "the token is for another world");
      return std::nullopt;
    }
    std::optional<Directory::Entry> world = sources_.directory.find(name);
    if (!world) fail(response, 404, "there is no such world");
    return world;
  }

  void status(const HttpRequest& request, Response& response) {
    const std::optional<Directory::Entry> world = world_in(request, response);
    if (!world) return;
    std::vector<Name> skills;
    const Rules& rules =
        *(world->reloaded_rules ? world->reloaded_rules : world->source->setup.rules);
    for (const Skill& skill : rules.skills) skills.push_back(skill.name);
    std::string body = "{";
    json::write_member(body, "replay", world->playback != nullptr);
    json::write_member(body, "ended", world->playback && world->playback->has_ended());
    if (const std::optional<Timeline::Span> span = timeline_.span_of(*world)) {
      json::write_member(body, "recorded", *span);
    }
    json::write_member(body, "reload_error", sources_.reload_errors.of(world->info.template_name));
    json::write_member(body, "skills", skills);
    response.set_content(body + "}\n", kJson);
  }

  void past(const HttpRequest& request, Response& response) {
    const std::optional<Directory::Entry> world = world_in(request, response);
    if (!world) return;
    send_past(response, [&] {
      return timeline_.clip(*world, number_in(request, "tick", kNever - 1),
                            number_in(request, "ticks", Timeline::kMostTicksInClip),
                            kinds_in(request));
    });
  }

  void why(const HttpRequest& request, Response& response) {
    const std::optional<Directory::Entry> world = world_in(request, response);
    if (!world) return;
    send_past(response, [&] {
      constexpr EntityId kMostId = ~EntityId{0};
      const EntityId candidate =
          request.has_param("candidate") ? number_in(request, "candidate", kMostId) : kNoEntity;
      return timeline_.explain(*world, number_in(request, "tick", kNever - 1),
                               {number_in(request, "mob", kMostId), candidate});
    });
  }

  void level(const HttpRequest& request, Response& response) {
    const std::optional<Directory::Entry> world = world_in(request, response);
    if (!world) return;
    const std::string& text = map_of(world->level);
    response.set_content_provider(
        text.size(), kJson, [&text](std::size_t at, std::size_t size, httplib::DataSink& sink) {
          return sink.write(text.data() + at, size);
        });
  }

  const std::string& map_of(const std::shared_ptr<const Level>& level) {
    const std::lock_guard lock(maps_mutex_);
    std::string& text = maps_[level];
    if (text.empty()) text = level_map_json(*level);
    return text;
  }

  const Settings& settings_;
  HttpSources sources_;
  Timeline timeline_{settings_};
  std::mutex maps_mutex_;
  // Only a template has a level, and none is ever dropped, so this cannot grow without end.
  std::map<std::shared_ptr<const Level>, std::string> maps_;
  Router router_;
  std::optional<HttpPort> port_;
};

HttpServer::HttpServer(const Settings& settings, HttpSources sources)
    : routes_(std::make_unique<Routes>(settings, std::move(sources))) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return routes_->port().number(); }

void HttpServer::reload_tls() { routes_->port().reload_tls(); }

}  // namespace mobmind::runtime

#include "cluster/broker.h"

#include <fmt/core.h>
#include <nats/nats.h>

#include <algorithm>
#include <cstring>

#include "cluster/json.h"
#include "core/input_error.h"

namespace mobmind::cluster {

namespace {

constexpr std::chrono::milliseconds kPatience{2000};
// A silent broker is left for another after three pings, well within a lease.
constexpr int kPingMs = 700;
constexpr int kReconnectMs = 100;
constexpr std::int64_t kDuplicateWindowNs = 10'000'000'000;
constexpr const char* kHeader = "Mobmind-Entry";

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// It returns the library's own sentence, without the place in its source that comes first.
std::string describe(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* detail = nats_GetLastError(&last);
  if (detail == nullptr || last != status) return natsStatus_GetText(status);
  const char* after_place = std::strstr(detail, "): ");
  const char* cause = after_place != nullptr ? after_place + 3 : detail;
  return *cause != '\0' ? cause : natsStatus_GetText(status);
}

void check(natsStatus status, std::string_view doing) {
  if (status != NATS_OK) throw BrokerError(fmt::format("cannot {}: {}", doing, describe(status)));
}

void check_flag(natsStatus status, std::string_view flag) {
  if (status != NATS_OK) throw InputError(fmt::format("{}: {}", flag, describe(status)));
}

void set_access(natsOptions* options, const Settings& settings) {
  if (!settings.user.empty()) {
    check_flag(natsOptions_SetUserInfo(options, settings.user.c_str(), settings.password.c_str()),
               "--nats-user");
  }
  if (!settings.token.empty()) {
    check_flag(natsOptions_SetToken(options, settings.token.c_str()), "--nats-token");
  }
  if (!settings.credentials_file.empty()) {
    check_flag(natsOptions_SetUserCredentialsFromFiles(options, settings.credentials_file.c_str(),
                                                       nullptr),
               "--nats-creds");
  }
  const auto is_secure = [](const std::string& url) { return url.starts_with("tls://"); };
  if (!settings.ca_file.empty() || !settings.certificate_file.empty() ||
      std::any_of(settings.urls.begin(), settings.urls.end(), is_secure)) {
    check_flag(natsOptions_SetSecure(options, true), "--nats");
  }
  if (!settings.ca_file.empty()) {
    check_flag(natsOptions_LoadCATrustedCertificates(options, settings.ca_file.c_str()),
               "--nats-ca");
  }
  if (!settings.certificate_file.empty()) {
    check_flag(natsOptions_LoadCertificatesChain(options, settings.certificate_file.c_str(),
                                                 settings.key_file.c_str()),
               "--nats-cert");
  }
}

Owned<natsOptions> options_of(const Settings& settings) {
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options), "start the NATS library");
  Owned<natsOptions> owned(options, natsOptions_Destroy);
  std::vector<const char*> urls;
  for (const std::string& url : settings.urls) urls.push_back(url.c_str());
  check_flag(natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size())), "--nats");
  natsOptions_SetName(options, ("mobmind " + settings.node).c_str());
  natsOptions_SetTimeout(options, kPatience.count());
  natsOptions_SetWriteDeadline(options, kPatience.count());
  natsOptions_SetPingInterval(options, kPingMs);
  natsOptions_SetMaxPingsOut(options, 3);
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetReconnectWait(options, kReconnectMs);
  natsOptions_SetFailRequestsOnDisconnect(options, true);
  // Its own handler prints to standard error. Whatever went wrong fails a request too.
  natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  set_access(options, settings);
  return owned;
}

std::size_t largest_payload_of(natsConnection* connection) {
  constexpr std::int64_t kLeastMaxPayload = 32 << 10;
  constexpr std::int64_t kRoomForHeaders = 8 << 10;
  const std::int64_t most = natsConnection_GetMaxPayload(connection);
  if (most < kLeastMaxPayload) {
    throw InputError(
        fmt::format("--nats: the broker's max_payload is {} bytes, and must be at least {}", most,
                    kLeastMaxPayload));
  }
  return static_cast<std::size_t>(most - kRoomForHeaders);
}

bool is_worth_retrying(natsStatus status) {
  constexpr std::array kFinal{NATS_CONNECTION_AUTH_FAILED, NATS_SSL_ERROR, NATS_INVALID_ARG,
                              NATS_SECURE_CONNECTION_REQUIRED, NATS_SECURE_CONNECTION_WANTED};
  return std::find(kFinal.begin(), kFinal.end(), status) == kFinal.end();
}

std::string_view payload_of(const natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}

std::optional<Message> take_message(natsStatus status, natsMsg* got) {
  const Owned<natsMsg> owned(got, natsMsg_Destroy);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  check(status, "read from the broker");
  const char* header = "";
  natsMsgHeader_Get(got, kHeader, &header);
  return Message{natsMsg_GetSequence(got), natsMsg_GetSubject(got), header != nullptr ? header : "",
                 std::string(payload_of(got))};
}

void publish(natsConnection* connection, const Write& write, const std::string& reply_to) {
  natsMsg* message = nullptr;
  check(natsMsg_Create(&message, write.subject.c_str(), reply_to.c_str(), write.payload.data(),
                       static_cast<int>(write.payload.size())),
        "make a message");
  const Owned<natsMsg> owned(message, natsMsg_Destroy);
  const auto set = [&](const char* key, const std::string& value) {
    if (!value.empty()) check(natsMsgHeader_Set(message, key, value.c_str()), "set a header");
  };
  set(kHeader, write.header);
  set("Nats-Msg-Id", write.id);
  // The check is asked for by its header, because the library's option takes 0 to mean no check.
  if (write.after) set("Nats-Expected-Last-Subject-Sequence", std::to_string(*write.after));
  check(natsConnection_PublishMsg(connection, message), "write to the broker");
}

// The library's own asynchronous writes have one queue for all threads, and no receipt for each.
void exchange(natsConnection* connection, std::span<const Write> writes,
              std::vector<Receipt>& receipts) {
  natsInbox* made = nullptr;
  check(natsInbox_Create(&made), "make an inbox");
  const std::string inbox = std::string(Owned<natsInbox>(made, natsInbox_Destroy).get()) + ".";
  natsSubscription* answers = nullptr;
  check(natsConnection_SubscribeSync(&answers, connection, (inbox + "*").c_str()), "subscribe");
  const Owned<natsSubscription> owned(answers, natsSubscription_Destroy);
  for (std::size_t i = 0; i < writes.size(); ++i) {
    publish(connection, writes[i], inbox + std::to_string(i));
  }
  for (std::size_t left = writes.size(); left > 0; --left) {
    natsMsg* answer = nullptr;
    check(natsSubscription_NextMsg(&answer, answers, kPatience.count()), "write to the broker");
    const Owned<natsMsg> owned_answer(answer, natsMsg_Destroy);
    const std::size_t i = std::strtoull(natsMsg_GetSubject(answer) + inbox.size(), nullptr, 10);
    if (i < receipts.size()) receipts[i] = parse_receipt(payload_of(answer));
  }
}

// It makes a stream with `make(replicas)`, unless it is there.
template <class Make>
void need_stream(jsCtx* context, const std::string& stream, int replicas, Make make) {
  jsStreamInfo* info = nullptr;
  jsErrCode code{};
  natsStatus status = js_GetStreamInfo(&info, context, stream.c_str(), nullptr, &code);
  jsStreamInfo_Destroy(info);
  if (status == NATS_NO_RESPONDERS) throw BrokerError("JetStream is off, or has not started yet");
  if (status == NATS_NOT_FOUND) {
    status = make(replicas > 0 ? replicas : 3);
    const bool is_single = describe(status).find("non-clustered") != std::string::npos;
    if (replicas == 0 && is_single) status = make(1);
  }
  check(status, "open the stream " + stream);
}

}  // namespace

struct Broker::Link {
  // A listener's thread can outlive its subscription, so it shares this and owns a copy.
  struct Ear {
    std::mutex mutex;
    Listener listener;
  };

  void listen(const std::string& subject, const Listener& listener) {
    using Shared = std::shared_ptr<Ear>;
    const auto hear = [](natsConnection*, natsSubscription*, natsMsg* message, void* closure) {
      const Owned<natsMsg> owned(message, natsMsg_Destroy);
      Ear& ear = **static_cast<Shared*>(closure);
      const std::lock_guard lock(ear.mutex);
      if (ear.listener) ear.listener(payload_of(message));
    };
    auto closure = std::make_unique<Shared>(ears.emplace_back(std::make_shared<Ear>()));
    ears.back()->listener = listener;
    natsSubscription* subscription = nullptr;
    check(natsConnection_Subscribe(&subscription, connection, subject.c_str(), hear, closure.get()),
          "subscribe");
    subscriptions.emplace_back(subscription, natsSubscription_Destroy);
    natsSubscription_SetOnCompleteCB(
        subscription, [](void* own) { delete static_cast<Shared*>(own); }, closure.release());
  }

  void deafen() {
    for (const std::shared_ptr<Ear>& ear : ears) {
      const std::lock_guard lock(ear->mutex);
      ear->listener = nullptr;
    }
  }

  ~Link() {
    deafen();
    subscriptions.clear();
    jsCtx_Destroy(context);
    natsConnection_Destroy(connection);
  }

  natsConnection* connection = nullptr;
  jsCtx* context = nullptr;
  std::vector<Owned<natsSubscription>> subscriptions;
  std::vector<std::shared_ptr<Ear>> ears;
};

Broker::Broker(const Settings& settings) : settings_(settings) {}

Broker::~Broker() { close(); }

void Broker::listen(const std::string& topic, Listener listener) {
  listeners_.emplace_back(name() + "." + topic, std::move(listener));
}

void Broker::connect() {
  if (is_closed()) {
    const auto link = std::make_shared<Link>();
    const natsStatus status =
        natsConnection_Connect(&link->connection, options_of(settings_).get());
    if (!is_worth_retrying(status)) {
      throw InputError("--nats: cannot connect to the broker: " + describe(status));
    }
    check(status, "connect to the broker");
    largest_payload_ = largest_payload_of(link->connection);
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = kPatience.count();
    check(natsConnection_JetStream(&link->context, link->connection, &options), "use JetStream");
    for (const auto& [subject, listener] : listeners_) link->listen(subject, listener);
    close();
    const std::lock_guard lock(mutex_);
    link_ = link;
  }
  make_streams(*live_link());
  botches_purges_ = is_replicated_before_2_10(ask("$JS.API.STREAM.INFO." + bucket_stream(), ""));
}

void Broker::close() {
  if (const std::shared_ptr<Link> link = current_link()) {
    link->deafen();
    natsConnection_Close(link->connection);
  }
}

bool Broker::is_closed() {
  const std::shared_ptr<Link> link = current_link();
  return !link || natsConnection_IsClosed(link->connection);
}

void Broker::make_streams(Link& link) const {
  need_stream(link.context, bucket_stream(), settings_.replicas, [&](int replicas) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name().c_str();
    config.Description = "Mobmind: the nodes' leases, and who runs each world";
    config.Replicas = replicas;
    kvStore* bucket = nullptr;
    const natsStatus status = js_CreateKeyValue(&bucket, link.context, &config);
    kvStore_Destroy(bucket);
    return status;
  });
  const std::string stream = recording_stream();
  need_stream(link.context, stream, settings_.replicas, [&](int replicas) {
    const std::string subjects = recording_prefix() + ">";
    const char* list = subjects.c_str();
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream.c_str();
    config.Description = "Mobmind: the worlds' journals and checkpoints";
    config.Subjects = &list;
    config.SubjectsLen = 1;
    config.Replicas = replicas;
    config.Duplicates = kDuplicateWindowNs;
    // If an operator limits the stream, refusing a write is better than dropping a checkpoint.
    config.Discard = js_DiscardNew;
    return js_AddStream(nullptr, link.context, &config, nullptr, nullptr);
  });
}

std::shared_ptr<Broker::Link> Broker::current_link() {
  const std::lock_guard lock(mutex_);
  return link_;
}

// While it reconnects, the library would keep what is written, and send it when it is stale.
std::shared_ptr<Broker::Link> Broker::live_link() {
  std::shared_ptr<Link> link = current_link();
  if (!link || natsConnection_Status(link->connection) != NATS_CONN_STATUS_CONNECTED) {
    throw BrokerError("there is no connection to the broker");
  }
  return link;
}

std::vector<Receipt> Broker::write_all(std::span<const Write> writes) {
  std::vector<Receipt> receipts(writes.size());
  try {
    exchange(live_link()->connection, writes, receipts);
  } catch (const BrokerError& error) {
    for (Receipt& receipt : receipts) {
      if (receipt.sequence == 0 && receipt.error.empty()) receipt.error = error.what();
    }
  }
  if (std::ranges::any_of(receipts, &Receipt::is_out_of_room)) is_out_of_room_ = true;
  return receipts;
}

std::optional<std::uint64_t> Broker::write(const Write& write) {
  const Receipt receipt = write_all({&write, 1}).front();
  if (receipt.is_conflict) return std::nullopt;
  if (receipt.sequence == 0) throw BrokerError(receipt.error);
  return receipt.sequence;
}

std::optional<Message> Broker::read(const std::string& stream, std::uint64_t sequence) {
  natsMsg* got = nullptr;
  const natsStatus status =
      js_GetMsg(&got, live_link()->context, stream.c_str(), sequence, nullptr, nullptr);
  return take_message(status, got);
}

std::optional<Message> Broker::read_last(const std::string& stream, const std::string& subject) {
  natsMsg* got = nullptr;
  const natsStatus status =
      js_GetLastMsg(&got, live_link()->context, stream.c_str(), subject.c_str(), nullptr, nullptr);
  return take_message(status, got);
}

// The library offers this only as a direct read, which any follower may answer.
std::optional<Message> Broker::read_next(const std::string& stream, std::uint64_t sequence) {
  return parse_message(ask("$JS.API.STREAM.MSG.GET." + stream,
                           fmt::format(R"({{"seq":{},"next_by_subj":">"}})", sequence)));
}

std::string Broker::ask(const std::string& subject, const std::string& request) {
  natsMsg* answer = nullptr;
  check(natsConnection_RequestString(&answer, live_link()->connection, subject.c_str(),
                                     request.c_str(), kPatience.count()),
        "read from the broker");
  const Owned<natsMsg> owned(answer, natsMsg_Destroy);
  return std::string(payload_of(answer));
}

void Broker::erase_before(const std::string& stream, const std::string& subjects,
                          std::uint64_t sequence) {
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = kPatience.count();
  options.Stream.Purge.Subject = subjects.c_str();
  options.Stream.Purge.Sequence = sequence;
  check(js_PurgeStream(live_link()->context, stream.c_str(), &options, nullptr), "erase messages");
}

void Broker::tell(const std::string& topic, std::string_view payload) {
  try {
    natsConnection_Publish(live_link()->connection, (name() + "." + topic).c_str(), payload.data(),
                           static_cast<int>(payload.size()));
  } catch (const BrokerError&) {
    // Whoever needs it to arrive sends it again.
  }
}

}  // namespace mobmind::cluster

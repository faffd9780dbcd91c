#pragma once

// A TLS session is the server's side of TLS, from bytes to bytes. Any call may add to output().

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "net/bytes.h"

struct ssl_ctx_st;
struct ssl_st;

namespace mobmind::net {

// An identity is a certificate and its key, for TLS 1.2 and later.
class TlsIdentity {
 public:
  // It throws InputError.
  TlsIdentity(const std::string& certificate_file, const std::string& key_file);

  ssl_ctx_st* context() const { return context_.get(); }

 private:
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

class TlsSession {
 public:
  explicit TlsSession(const TlsIdentity& identity);

  void receive(Bytes encrypted);
  struct Decrypted {
    std::size_t bytes = 0;
    bool ended = false;
    std::string failure;
  };
  // Call it until it gives no bytes.
  Decrypted decrypt(std::span<std::uint8_t> buffer);
  bool encrypt(Bytes plain);
  void end_sending();
  bool is_established() const;

  // This is what must go to the peer.
  Bytes output() const { return Bytes(output_).subspan(output_sent_); }
  void consume_output(std::size_t count);

 private:
  void collect_output();

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::vector<std::uint8_t> output_;
  std::size_t output_sent_ = 0;
};

}  // namespace mobmind::net

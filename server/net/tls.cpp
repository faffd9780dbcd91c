#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <new>

#include "core/input_error.h"
#include "net/socket.h"

namespace mobmind::net {

namespace {

std::string take_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return error_text(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

}  // namespace

TlsIdentity::TlsIdentity(const std::string& certificate_file, const std::string& key_file)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  if (certificate_file.empty() || key_file.empty()) {
    throw InputError("TLS needs both a certificate file and a key file");
  }
  if (!context_) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context(), TLS1_2_VERSION);
  SSL_CTX_set_options(context(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context(), SSL_MODE_RELEASE_BUFFERS);
  // Without this, OpenSSL would ask the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context(), certificate_file.c_str()) != 1) {
    throw InputError(certificate_file, 0, "cannot read a PEM certificate: " + take_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context()) != 1) {
    throw InputError(key_file, 0,
                     "cannot read the certificate's unencrypted PEM key: " + take_error());
  }
}

TlsSession::TlsSession(const TlsIdentity& identity) : ssl_(SSL_new(identity.context()), SSL_free) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(ssl_.get());
}

void TlsSession::receive(Bytes encrypted) {
  BIO_write(SSL_get_rbio(ssl_.get()), encrypted.data(), static_cast<int>(encrypted.size()));
}

TlsSession::Decrypted TlsSession::decrypt(std::span<std::uint8_t> buffer) {
  Decrypted result;
  ERR_clear_error();
  if (SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &result.bytes) != 1) {
    const int error = SSL_get_error(ssl_.get(), 0);
    result.ended = error == SSL_ERROR_ZERO_RETURN;
    if (!result.ended && error != SSL_ERROR_WANT_READ) result.failure = take_error();
  }
  collect_output();
  return result;
}

bool TlsSession::encrypt(Bytes plain) {
  std::size_t written = 0;
  const bool done = SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &written) == 1;
  collect_output();
  return done;
}

void TlsSession::end_sending() {
  SSL_shutdown(ssl_.get());
  collect_output();
}

bool TlsSession::is_established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

void TlsSession::consume_output(std::size_t count) {
  output_sent_ += count;
  if (output_sent_ < output_.size()) return;
  recycle(output_);
  output_sent_ = 0;
}

void TlsSession::collect_output() {
  BIO* source = SSL_get_wbio(ssl_.get());
  const std::size_t count = BIO_ctrl_pending(source);
  if (count == 0) return;
  output_.resize(output_.size() + count);
  BIO_read(source, &output_[output_.size() - count], static_cast<int>(count));
}

}  // namespace mobmind::net

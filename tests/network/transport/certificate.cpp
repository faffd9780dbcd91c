#include "network/transport/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>

namespace mobmind::testing {

namespace {

template <class T, class Free>
std::unique_ptr<T, Free> owned(T* object, Free free) {
  if (object == nullptr) throw std::runtime_error("cannot make a certificate");
  return {object, free};
}

}  // namespace

Certificate::Certificate() {
  const auto key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto made = owned(X509_new(), X509_free);
  X509_set_version(made.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(made.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(made.get()), 3600);
  X509_set_pubkey(made.get(), key.get());
  X509_NAME* name = X509_get_subject_name(made.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("Mobmind test"), -1, -1, 0);
  X509_set_issuer_name(made.get(), name);
  const auto names = owned(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1"),
      X509_EXTENSION_free);
  X509_add_ext(made.get(), names.get(), -1);
  X509_sign(made.get(), key.get(), EVP_sha256());
  PEM_write_bio_X509(owned(BIO_new_file(file.c_str(), "w"), BIO_free).get(), made.get());
  PEM_write_bio_PrivateKey(owned(BIO_new_file(key_file.c_str(), "w"), BIO_free).get(), key.get(),
                           nullptr, nullptr, 0, nullptr, nullptr);
}

}  // namespace mobmind::testing

#include "system/os/sha256.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

#include "core/error.h"
#include "system/os/descriptor.h"

namespace railfab {
namespace {

class Sha256 {
 public:
  Sha256() { require(context_ ? EVP_DigestInit(context_.get(), EVP_sha256()) : 0); }

  void add(std::string_view text) {
    require(EVP_DigestUpdate(context_.get(), text.data(), text.size()));
  }

  std::string finish() {
    std::array<unsigned char, 32> digest{};
    require(EVP_DigestFinal(context_.get(), digest.data(), nullptr));
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  static void require(int status) {
    if (status != 1) {
      throw EnvironmentError(
          {.cause = "OpenSSL cannot compute SHA-256", .fix = "check OPENSSL_CONF and openssl.cnf"});
    }
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

}  // namespace

std::string sha256_of_text(std::string_view text) {
  Sha256 hash;
  hash.add(text);
  return hash.finish();
}

std::string sha256_of_file(const std::string& path) {
  Sha256 hash;
  read_chunks(open_to_read(path).number(), path, [&](std::string_view chunk) { hash.add(chunk); });
  return hash.finish();
}

}  // namespace railfab

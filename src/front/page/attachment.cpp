#include "front/page/attachment.h"

namespace railfab {

Attachment read_attachment(const std::string& file, std::string_view /*text*/,
                           Warnings& /*warnings*/) {
  throw InputError({.where = {file}, .cause = "railfab cannot attach this file"});
}

}  // namespace railfab

railfab_layer(USES core LIBRARIES OpenSSL::Crypto PkgConfig::httplib)
railfab_program_only(http_client manifest output* sha256)

railfab_layer(USES core LIBRARIES OpenSSL::Crypto PkgConfig::httplib)

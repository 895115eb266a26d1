railfab_layer(USES core model/spec)

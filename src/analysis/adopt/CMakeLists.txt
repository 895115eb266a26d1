railfab_layer(USES core model/spec model/fabric model/topology analysis/evidence analysis/study analysis/diagnose)

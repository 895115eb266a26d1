railfab_layer(USES core model/spec model/fabric plan/addressing plan/routing plan/config analysis/evidence
                   analysis/study analysis/diagnose)

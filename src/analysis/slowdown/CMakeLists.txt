railfab_layer(USES core model/spec model/fabric plan/routing plan/workload plan/config sim analysis/evidence
                   analysis/study analysis/diagnose)

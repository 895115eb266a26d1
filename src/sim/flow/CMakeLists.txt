railfab_layer(USES core model/fabric plan/routing plan/workload sim)

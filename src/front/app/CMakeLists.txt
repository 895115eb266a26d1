railfab_layer(USES core model/spec plan/workload plan/config analysis/study system/os front/report)

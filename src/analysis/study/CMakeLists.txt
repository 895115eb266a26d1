railfab_layer(USES core model/spec model/fabric model/topology plan/addressing plan/routing
                   plan/workload plan/steering sim sim/flow)

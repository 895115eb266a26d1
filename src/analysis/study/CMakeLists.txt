railfab_layer(USES core model/spec model/fabric model/topology model/physical plan/addressing plan/qos plan/routing
                   plan/workload plan/steering plan/config sim sim/flow sim/packet analysis/evidence)
railfab_program_only(against candidate* change* comparison deploy* expansion* explanation exploration
                     failure* log_fit overview pareto place* seating trace* tuning verdict workload*)

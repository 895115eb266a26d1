railfab_layer(LIBRARIES ${CSV_LIBRARY} Threads::Threads)

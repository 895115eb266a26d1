# The layers, in the order that data flows. Each may use only those above it.
add_subdirectory(core)
add_subdirectory(system/os)

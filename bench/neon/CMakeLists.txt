# `make check-neon` builds the plugin for the host and the program for AArch64.

add_library(neon_plugin MODULE EXCLUDE_FROM_ALL plugin.cc)
nnpool_target(neon_plugin)

add_executable(neon_counts EXCLUDE_FROM_ALL main.cc)
nnpool_target(neon_counts)
target_link_libraries(neon_counts PRIVATE nnpool_bench_tensors)

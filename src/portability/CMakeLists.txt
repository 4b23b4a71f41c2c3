# Not installed: the Python extension and the tests link it, with a static nnpool.
add_library(nnpool_portability STATIC EXCLUDE_FROM_ALL
  calls.cc
  difference.cc
  example.cc
  hypotheses.cc
  identify.cc
  rewrite.cc
  rules.cc
  vectors.cc
  verdict.cc
  words.cc)
add_library(nnpool::portability ALIAS nnpool_portability)
nnpool_target(nnpool_portability)
set_target_properties(nnpool_portability PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Its time goes to the kernels that it calls; -O3 would only slow the build.
target_compile_options(nnpool_portability PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(nnpool_portability PUBLIC nnpool)

# `nnpool-bench`, and beside it one module for each peer in NNPOOL_BENCH_PEERS.

set(NNPOOL_BENCH_PEERS "" CACHE STRING "The peers to build modules for, with commas between them")
set(NNPOOL_BENCH_PACKAGES "" CACHE PATH "Where `make bench` installs the peers' packages")

find_package(OpenMP QUIET COMPONENTS CXX)
nnpool_require(OpenMP_CXX_FOUND "OpenMP for the benchmarks" libomp-dev)

add_library(nnpool_bench_harness STATIC
  arguments.cc c_setup.cc entrants.cc feature_layers.cc floor.cc race.cc scaling.cc)
nnpool_target(nnpool_bench_harness)
target_link_libraries(nnpool_bench_harness
  PUBLIC nnpool_bench_layers nnpool_bench_tensors PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

add_executable(nnpool-bench main.cc)
nnpool_target(nnpool-bench)
target_link_libraries(nnpool-bench PRIVATE nnpool_bench_harness)

string(REPLACE , ";" peers "${NNPOOL_BENCH_PEERS}")
set(conda ${NNPOOL_BENCH_PACKAGES}/conda)
set(wheels ${NNPOOL_BENCH_PACKAGES}/wheels)

function(nnpool_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "" "SOURCES;INCLUDES;LIBRARIES")
  add_library(peer_${name} MODULE peers/${name}.cc ${peer_SOURCES})
  nnpool_target(peer_${name})
  set_target_properties(peer_${name} PROPERTIES PREFIX "")
  target_include_directories(peer_${name} PRIVATE .)
  target_include_directories(peer_${name} SYSTEM PRIVATE ${peer_INCLUDES})
  target_link_libraries(peer_${name} PRIVATE ${peer_LIBRARIES})
  add_dependencies(nnpool-bench peer_${name})
endfunction()

if(onednn IN_LIST peers)
  nnpool_peer(onednn LIBRARIES ${conda}/lib/libdnnl.so gomp)
  # After the compiler's own headers, so that omp.h is that of the OpenMP in use.
  target_compile_options(peer_onednn PRIVATE -idirafter ${conda}/include)
endif()
if(xnnpack IN_LIST peers)
  nnpool_peer(xnnpack LIBRARIES XNNPACK pthreadpool)
endif()
if(onnxruntime IN_LIST peers)
  # conda-forge has the headers and PyPI the newer library, which still serves their API version.
  file(GLOB library ${wheels}/onnxruntime/capi/libonnxruntime.so.1.*)
  file(CREATE_LINK ${library} ${wheels}/onnxruntime/capi/libonnxruntime.so.1 SYMBOLIC)
  nnpool_peer(onnxruntime INCLUDES ${conda}/include/onnxruntime/core/session LIBRARIES ${library})
endif()
if(pytorch IN_LIST peers)
  nnpool_peer(pytorch INCLUDES ${conda}/include ${conda}/include/torch/csrc/api/include
    LIBRARIES ${conda}/lib/libtorch_cpu.so ${conda}/lib/libc10.so)
  target_compile_features(peer_pytorch PRIVATE cxx_std_20)
endif()
if(litert IN_LIST peers)
  nnpool_peer(litert SOURCES peers/litert_model.cc LIBRARIES ${wheels}/ai_edge_litert/libLiteRt.so)
  file(GLOB record RELATIVE ${wheels} ${wheels}/ai_edge_litert-*.dist-info)
  string(REGEX MATCH "[0-9.]*[0-9]" version ${record})
  target_compile_definitions(peer_litert PRIVATE NNPOOL_LITERT_VERSION="${version}")
endif()

# conda-forge's libraries need its C++ runtime, which must be the one that the program loads first.
# Only that is put on the program's path, so everyone shares the system's OpenMP.
if(onednn IN_LIST peers OR pytorch IN_LIST peers)
  foreach(library libstdc++.so.6 libgcc_s.so.1)
    file(CREATE_LINK ${conda}/lib/${library} ${CMAKE_CURRENT_BINARY_DIR}/${library} SYMBOLIC)
  endforeach()
  set_target_properties(nnpool-bench PROPERTIES BUILD_RPATH $ORIGIN)
endif()

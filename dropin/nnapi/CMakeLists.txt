# nnpool::nnapi. Without NNPOOL_OPENCL it runs on the CPU only.
add_library(nnpool_nnapi nnapi.cc)
add_library(nnpool::nnapi ALIAS nnpool_nnapi)
nnpool_public_library(nnpool_nnapi)
set_target_properties(nnpool_nnapi PROPERTIES EXPORT_NAME nnapi)
target_include_directories(nnpool_nnapi PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(nnpool_nnapi PUBLIC nnpool)
if(NNPOOL_OPENCL)
  target_compile_definitions(nnpool_nnapi PRIVATE NNPOOL_WITH_OPENCL)
endif()

if(NNPOOL_INSTALL)
  install(DIRECTORY include/ TYPE INCLUDE)
  # A program that calls only this library does not name libnnpool, so its own path cannot find it.
  set_property(TARGET nnpool_nnapi APPEND PROPERTY INSTALL_RPATH $ORIGIN)
else()
  # A project that embeds nnpool builds this only if it links it.
  set_target_properties(nnpool_nnapi PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
